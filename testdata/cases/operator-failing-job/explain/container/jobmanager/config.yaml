blob:
  server:
    port: '6124'
kubernetes:
  jobmanager:
    annotations: flinkdeployment.flink.apache.org/generation:1
    replicas: '1'
    owner:
      reference: controller:false,blockOwnerDeletion:true,apiVersion:flinklab-hidden-2,kind:flinklab-hidden-3,uid:flinklab-hidden-4,name:flinklab-hidden-5
  service-account: flink
  cluster-id: orders
  namespace: default
  rest-service:
    exposed:
      type: ClusterIP
  internal:
    jobmanager:
      entrypoint:
        class: org.apache.flink.kubernetes.entrypoint.KubernetesApplicationClusterEntrypoint
  pod-template-file:
    jobmanager: /tmp/flink_op_generated_podTemplate_9084559179016539621.yaml
execution:
  submit-failed-job-on-application-error: 'true'
  target: kubernetes-application
  shutdown-on-application-finish: 'false'
  checkpointing:
    externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
jobmanager:
  rpc:
    address: orders.default
  memory:
    process:
      size: 1200 mb
$internal:
  application:
    program-args: []
    main: shop.Job
  pipeline:
    job-id: 31d5fb1d4be0cb0effe4cce5b52e2ecc
  flink:
    version: v2_2
parallelism:
  default: '1'
taskmanager:
  memory:
    process:
      size: 1536 mb
  rpc:
    port: '6122'
pipeline:
  name: orders
  jars: local:///work/input/job.jar
web:
  cancel:
    enable: 'false'
internal:
  cluster:
    execution-mode: NORMAL
