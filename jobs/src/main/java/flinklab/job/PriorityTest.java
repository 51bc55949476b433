package flinklab.job;

import java.util.Map;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.functions.ReduceFunction;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * Applies a scenario's code layers and runs until it is cancelled. It has three vertices; the
 * layer {@code operator} goes to the middle one, "probe".
 */
public final class PriorityTest {
    private PriorityTest() {}

    public static void main(String[] args) throws Exception {
        JobSpec spec = new JobSpec(args);
        StreamExecutionEnvironment env = spec.environment();
        if (!spec.get("exercise").isEmpty()) {
            WideJob.run(spec, env);
            return;
        }

        SingleOutputStreamOperator<Long> probe =
                env.fromSequence(0, Integer.MAX_VALUE)
                        .map(new Trickle())
                        .keyBy(new Remainder())
                        .reduce(new Sum())
                        .name("probe")
                        .uid("probe"); // fixes the vertex's id, which scenarios may name
        for (Map.Entry<String, String> setter : spec.layer("operator").entrySet()) {
            Setters.apply(probe, setter.getKey(), setter.getValue());
        }
        probe.rebalance().filter(new DropAll()).print();

        StreamGraph graph = env.getStreamGraph();
        // A name in code would hide pipeline.name, so the harness gives none where that is under test.
        String name = spec.layer("setter").getOrDefault("pipeline.name", spec.get("name"));
        if (!name.isEmpty()) {
            graph.setJobName(name);
        }
        long bufferTimeout = graph.getStreamNode(probe.getId()).getOutEdges().get(0).getBufferTimeout();
        spec.save("graph.json", "{\"bufferTimeout\": " + bufferTimeout + "}\n");

        JobClient job = env.executeAsync(graph);
        if (spec.get("environment").equals("local")) {
            job.getJobExecutionResult().get(); // that cluster lives only as long as this process
        }
    }

    private static final class Trickle implements MapFunction<Long, Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public Long map(Long value) throws InterruptedException {
            Thread.sleep(100); // keeps the job alive and the cores idle
            return value;
        }
    }

    private static final class Remainder implements KeySelector<Long, Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public Long getKey(Long value) {
            return value % 16;
        }
    }

    private static final class Sum implements ReduceFunction<Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public Long reduce(Long a, Long b) {
            return a + b;
        }
    }

    private static final class DropAll implements FilterFunction<Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public boolean filter(Long value) {
            return false;
        }
    }
}
