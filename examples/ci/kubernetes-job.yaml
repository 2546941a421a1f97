# Mutation testing in eight shards. Replace the image with one that has Node 26, your project, its dependencies and
# probe-kit in /app, and git too if /app is a checkout. Then:
#
#   kubectl apply -f kubernetes-job.yaml
#   kubectl wait --for=condition=complete --timeout=1h job/probe-shards
#   kubectl patch job/probe-merge --patch '{"spec":{"suspend":false}}'
#   kubectl logs --follow --pod-running-timeout=5m job/probe-merge
#
# probe-merge fails if the run does, and leaves the reports in /reports/merged. Before the next run:
#
#   kubectl delete -f kubernetes-job.yaml
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: probe-reports
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests:
      storage: 1Gi
---
apiVersion: batch/v1
kind: Job
metadata:
  name: probe-shards
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimit: 4
  activeDeadlineSeconds: 3600
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: probe
          image: registry.example.com/your-project:your-commit
          workingDir: /app
          env:
            # The same as completions.
            - name: SHARDS
              value: "8"
          # JOB_COMPLETION_INDEX counts from 0, and shards from 1. --jobs is the CPU request.
          command:
            - sh
            - -c
            - |
              shard=$((JOB_COMPLETION_INDEX + 1))
              exec node_modules/.bin/probe mutate --shard "$shard/$SHARDS" --jobs 2 --out "/reports/shards/$shard"
          resources:
            requests:
              cpu: "2"
              memory: 4Gi
            limits:
              memory: 4Gi
          volumeMounts:
            - name: reports
              mountPath: /reports
      volumes:
        - name: reports
          persistentVolumeClaim:
            claimName: probe-reports
---
apiVersion: batch/v1
kind: Job
metadata:
  name: probe-merge
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: probe
          image: registry.example.com/your-project:your-commit
          workingDir: /app
          command: [node_modules/.bin/probe]
          args: [merge, /reports/shards, --out, /reports/merged, --format, "markdown,junit"]
          resources:
            requests:
              cpu: 500m
              memory: 1Gi
          volumeMounts:
            - name: reports
              mountPath: /reports
      volumes:
        - name: reports
          persistentVolumeClaim:
            claimName: probe-reports
