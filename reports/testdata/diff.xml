<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="flinklab" tests="4" failures="2" errors="1" skipped="1" time="0.000">
  <testsuite name="diff" tests="4" failures="2" errors="1" skipped="1">
    <testcase classname="diff" name="value-changed overrides/standalone  parallelism.default">
      <failure message="9 from cli in 1.19.3 -&gt; 8 from setter in 2.3.0 (measured)" type="value-changed">9 from cli in 1.19.3 -&gt; 8 from setter in 2.3.0 (measured)&#xA;evidence: 1.19.3/case/rest/job.json, 2.3.0/case/rest/job.json</failure>
    </testcase>
    <testcase classname="diff" name="new-refusal twice/standalone">
      <failure message="accepted in 1.19.3 -&gt; refused in 2.3.0 (measured): found duplicate key" type="new-refusal">accepted in 1.19.3 -&gt; refused in 2.3.0 (measured)&#xA;found duplicate key&#xA;evidence: 1.19.3/twice, 2.3.0/twice</failure>
    </testcase>
    <testcase classname="diff" name="lost dropped/standalone">
      <error message="pass in 1.19.3 -&gt; nothing in 2.3.0" type="lost">pass in 1.19.3 -&gt; nothing in 2.3.0&#xA;evidence: 1.19.3/dropped</error>
    </testcase>
    <testcase classname="diff" name="skipped per-job/yarn-per-job">
      <skipped message="pass in 1.19.3 -&gt; skip in 2.3.0: Flink 2 has no per-job mode"></skipped>
    </testcase>
  </testsuite>
</testsuites>
