# Four shards as an Indexed Job, and a Job that merges them. The image holds yardstick, the rewrite and its
# suite. The claim `shards` must allow ReadWriteMany, and start empty.
#
#   kubectl apply -f kubernetes.yaml
#   kubectl wait --for=condition=complete --timeout=1h job/gate-shards
#   kubectl patch job gate -p '{"spec": {"suspend": false}}'
apiVersion: batch/v1
kind: Job
metadata:
  name: gate-shards
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 4
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: shard
          image: registry.example/rewrite-ci
          command: [sh, -c]
          args:
            # Kubernetes counts from 0. A shard that differs has done its work: the merge gives the verdict.
            - |
              shard=$(expr "$JOB_COMPLETION_INDEX" + 1)
              yardstick replay --suite suite --start ./start.sh --shard "$shard/4" --report "json=shards/$shard.json" || true
          workingDir: /app
          volumeMounts:
            - { name: shards, mountPath: /app/shards }
      volumes:
        - { name: shards, persistentVolumeClaim: { claimName: shards } }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: gate
spec:
  suspend: true
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: merge
          image: registry.example/rewrite-ci
          command: [sh, -c]
          args:
            - yardstick merge --suite suite shards/*.json --report html=shards/report.html
          workingDir: /app
          volumeMounts:
            - { name: shards, mountPath: /app/shards }
      volumes:
        - { name: shards, persistentVolumeClaim: { claimName: shards } }
