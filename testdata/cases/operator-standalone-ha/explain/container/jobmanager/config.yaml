blob:
  server:
    port: '6124'
kubernetes:
  jobmanager:
    annotations: flinkdeployment.flink.apache.org/generation:1
    replicas: '1'
    owner:
      reference: name:flinklab-hidden-2,controller:false,blockOwnerDeletion:true,apiVersion:flinklab-hidden-3,kind:flinklab-hidden-4,uid:flinklab-hidden-5
  service-account: flink
  cluster-id: orders
  taskmanager:
    cpu:
      amount: '1.0'
  internal:
    taskmanager:
      replicas: '1'
    cluster-mode: flinklab-hidden-6
  namespace: default
  rest-service:
    exposed:
      type: ClusterIP
  pod-template-file:
    jobmanager: /tmp/flink_op_generated_podTemplate_2989103397137396820.yaml
job-result-store:
  storage-path: file:///work/standin/high-availability.storageDir/job-result-store/orders/4bf4f77c-f7e9-4b30-8ec5-1f5dd0b06ae7
  delete-on-commit: 'false'
execution:
  submit-failed-job-on-application-error: 'true'
  target: remote
  shutdown-on-application-finish: 'false'
  checkpointing:
    externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
high-availability:
  type: kubernetes
  cluster-id: orders
  storageDir: file:///work/standin/high-availability.storageDir
  jobmanager:
    port: '6123'
jobmanager:
  rpc:
    address: orders.default
  memory:
    process:
      size: 1200 mb
$internal:
  application:
    program-args:
    - /work/job/job
    main: flinklab.job.PriorityTest
  pipeline:
    job-id: 36fa25d045f971e6943c2ffd7a3c5a3a
  flink:
    version: v2_3
parallelism:
  default: '2'
taskmanager:
  numberOfTaskSlots: '3'
  memory:
    process:
      size: 1536 mb
  rpc:
    port: '6122'
pipeline:
  classpaths: file:///opt/flinklab/jobs/job.jar
  name: orders
web:
  cancel:
    enable: 'false'
