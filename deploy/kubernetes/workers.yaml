apiVersion: apps/v1
kind: Deployment
metadata:
  name: dropleaf-worker
spec:
  selector:
    matchLabels: {app: dropleaf-worker}
  template:
    metadata:
      labels: {app: dropleaf-worker}
    spec:
      terminationGracePeriodSeconds: 360  # longer than a job may take
      automountServiceAccountToken: false
      enableServiceLinks: false  # a Service named dropleaf-something would set DROPLEAF_ variables
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: dropleaf
          args: [worker, --concurrency, "1"]
          envFrom:
            - secretRef: {name: dropleaf}
          env:
            # Below the container's limit, so that a huge document fails with a reason and the pod lives.
            - {name: DROPLEAF_MEMORY_LIMIT, value: "2560"}
          resources:
            requests: {cpu: "1", memory: 600Mi}
            limits: {memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
