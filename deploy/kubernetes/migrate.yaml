apiVersion: batch/v1
kind: Job
metadata:
  name: dropleaf-migrate
spec:
  ttlSecondsAfterFinished: 60  # a Job cannot be changed, so it makes way for the next release's
  template:
    spec:
      restartPolicy: OnFailure
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: migrate
          image: dropleaf
          args: [migrate]
          envFrom:
            - secretRef: {name: dropleaf}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
