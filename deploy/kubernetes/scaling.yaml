# The queue's depth is in the database. A broker holds only a message or so for each process.
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: dropleaf-worker
spec:
  scaleTargetRef:
    name: dropleaf-worker
  minReplicaCount: 0
  maxReplicaCount: 20  # each worker holds up to three connections
  triggers:
    - type: postgresql
      metadata:
        connectionFromEnv: DROPLEAF_DB
        targetQueryValue: "300000"  # words for each worker
        query: SELECT words FROM dropleaf_backlog
