# Workers on PostgreSQL alone, scaled by KEDA. They need a Secret named dropleaf that holds DROPLEAF_DB.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - migrate.yaml
  - workers.yaml
  - scaling.yaml
images:
  - name: dropleaf
    newName: registry.example.com/dropleaf  # where you pushed the image
    newTag: 0.1.0
