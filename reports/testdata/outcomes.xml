<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="flinklab" tests="14" failures="2" errors="3" skipped="3" time="41.500">
  <testsuite name="sized/1.19.3/yarn-application" tests="3" failures="0" errors="0" skipped="0">
    <testcase classname="sized/1.19.3/yarn-application" name="parallelism.default" time="2.000">
      <system-out>expected code, observed 3 from code (measured)&#xA;evidence: case/rest/job.json</system-out>
    </testcase>
    <testcase classname="sized/1.19.3/yarn-application" name="taskmanager.memory.process.size" time="2.000">
      <system-out>expected file, observed 5120m from file (measured)&#xA;evidence: case/rest/job.json</system-out>
    </testcase>
    <testcase classname="sized/1.19.3/yarn-application" name="taskmanager.numberOfTaskSlots" time="2.000">
      <system-out>expected file, observed 4 from file (measured)&#xA;evidence: case/rest/job.json</system-out>
    </testcase>
  </testsuite>
  <testsuite name="wrong/1.19.3/standalone" tests="2" failures="1" errors="0" skipped="0">
    <testcase classname="wrong/1.19.3/standalone" name="parallelism.default" time="3.000">
      <failure message="expected cli to win, but code won with 3 (cli gave 5; measured)" type="fail">expected cli to win, but code won with 3 (cli gave 5; measured)&#xA;evidence: case/rest/job.json&#xA;repro: wrong/repro</failure>
    </testcase>
    <testcase classname="wrong/1.19.3/standalone" name="pipeline.name" time="3.000">
      <system-out>expected file, observed 订单作业 from file (measured)&#xA;evidence: case/rest/job.json</system-out>
    </testcase>
  </testsuite>
  <testsuite name="listed/2.3.0/standalone" tests="1" failures="0" errors="0" skipped="1">
    <testcase classname="listed/2.3.0/standalone" name="parallelism.default" time="6.000">
      <skipped message="known bug FLINK-1: expected cli to win, but code won with 3 (cli gave 5; measured)">FLINK-1: expected cli to win, but code won with 3 (cli gave 5; measured)&#xA;evidence: case/rest/job.json</skipped>
    </testcase>
  </testsuite>
  <testsuite name="listed/1.19.3/standalone" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="listed/1.19.3/standalone" name="parallelism.default" time="6.000">
      <system-out>expected cli, observed 5 from cli (measured)&#xA;evidence: case/rest/job.json&#xA;FLINK-1 is listed for Flink 1.19.3, yet the run passed: take this version out of `known`&#xA;pass after 2 attempts that ended in an error</system-out>
    </testcase>
  </testsuite>
  <testsuite name="broken/1.19.3/standalone" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="broken/1.19.3/standalone" name="submission" time="6.000">
      <error message="the TaskManager exited" type="error">the TaskManager exited&#xA;IllegalConfigurationException: too little memory&#xA;    at Some.where(Some.java:1)&#xA;evidence: broken/logs/taskmanager.log</error>
    </testcase>
  </testsuite>
  <testsuite name="open/1.19.3/standalone" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="open/1.19.3/standalone" name="heartbeat.timeout" time="6.000">
      <error message="cli and file gave the same value" type="inconclusive">cli and file gave the same value&#xA;evidence: case/rest/job.json</error>
    </testcase>
  </testsuite>
  <testsuite name="refused/1.19.3/standalone" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="refused/1.19.3/standalone" name="submission" time="6.000">
      <system-out>Flink refused, as expected&#xA;Could not parse value &#39;five&#39;&#xA;evidence: refused</system-out>
    </testcase>
  </testsuite>
  <testsuite name="refused/2.3.0/standalone" tests="1" failures="1" errors="0" skipped="0">
    <testcase classname="refused/2.3.0/standalone" name="submission" time="6.000">
      <failure message="expected a refusal with &#34;Could not parse&#34;, but Flink accepted the submission" type="fail">expected a refusal with &#34;Could not parse&#34;, but Flink accepted the submission&#xA;evidence: refused</failure>
    </testcase>
  </testsuite>
  <testsuite name="sized/2.3.0/yarn-per-job" tests="1" failures="0" errors="0" skipped="1">
    <testcase classname="sized/2.3.0/yarn-per-job" name="submission" time="6.000">
      <skipped message="Flink 2 has no per-job mode"></skipped>
    </testcase>
  </testsuite>
  <testsuite name="wrong/2.3.0/yarn-per-job" tests="1" failures="0" errors="0" skipped="1">
    <testcase classname="wrong/2.3.0/yarn-per-job" name="submission" time="6.000">
      <skipped message="Flink 2 has no per-job mode"></skipped>
    </testcase>
  </testsuite>
  <testsuite name="flinklab" tests="1" failures="0" errors="1" skipped="0">
    <testcase classname="flinklab" name="incomplete: shard 2/3 is missing">
      <error message="shard 2/3 is missing" type="incomplete">shard 2/3 is missing</error>
    </testcase>
  </testsuite>
</testsuites>
