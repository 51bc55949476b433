package flinklab.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.JoinFunction;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.windowing.assigners.GlobalWindows;
import org.apache.flink.streaming.api.windowing.triggers.CountTrigger;
import org.apache.flink.streaming.api.windowing.triggers.PurgingTrigger;

/**
 * Reaches more of Flink than {@link PriorityTest}: two sources with watermarks that may go idle, and a join
 * with keyed state. It writes the file {@code reached} once a record has come through. Asked to
 * recover, it first fails after a checkpoint, and is restored from that.
 */
final class WideJob {
    private WideJob() {}

    static void run(JobSpec spec, StreamExecutionEnvironment env) throws Exception {
        String exercise = spec.get("exercise");
        // The first stage of a batch job has to end, for the second to start.
        boolean bounded = exercise.equals("bounded");
        DataStream<Long> joined =
                source(env, "left", bounded)
                        .join(source(env, "right", bounded))
                        .where(new Remainder())
                        .equalTo(new Remainder())
                        .window(GlobalWindows.create())
                        .trigger(PurgingTrigger.of(CountTrigger.of(2)))
                        .apply(new Left());
        joined.keyBy(new Remainder())
                .filter(new Arrival(spec.path("failed"), spec.path("reached"), exercise.equals("recover"), bounded))
                .print();
        env.executeAsync();
    }

    private static DataStream<Long> source(StreamExecutionEnvironment env, String name, boolean bounded) {
        WatermarkStrategy<Long> watermarks =
                WatermarkStrategy.<Long>forMonotonousTimestamps().withTimestampAssigner((value, earlier) -> value).withIdleness(Duration.ofMillis(50));
        DataStream<Long> numbers = env.fromSource(new NumberSequenceSource(0, bounded ? 999 : Integer.MAX_VALUE), watermarks, name, Types.LONG);
        return bounded ? numbers : numbers.map(new Trickle());
    }

    private static final class Trickle implements MapFunction<Long, Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public Long map(Long value) throws InterruptedException {
            Thread.sleep(60);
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

    private static final class Left implements JoinFunction<Long, Long, Long> {
        private static final long serialVersionUID = 1L;

        @Override
        public Long join(Long left, Long right) {
            return left;
        }
    }

    private static final class Arrival implements FilterFunction<Long>, CheckpointListener {
        private static final long serialVersionUID = 1L;

        private final String failed;
        private final String reached;
        private final boolean recovers;
        private final boolean lingers;

        Arrival(String failed, String reached, boolean recovers, boolean lingers) {
            this.failed = failed;
            this.reached = reached;
            this.recovers = recovers;
            this.lingers = lingers;
        }

        @Override
        public boolean filter(Long value) throws IOException, InterruptedException {
            if (!isToFail()) {
                Files.write(Paths.get(reached), new byte[] {'1'});
            }
            Thread.sleep(lingers ? 5000 : 0);
            return false;
        }

        @Override
        public void notifyCheckpointComplete(long id) throws IOException {
            if (isToFail()) {
                Files.write(Paths.get(failed), new byte[] {'1'});
                throw new IOException("This job fails once, on purpose.");
            }
        }

        private boolean isToFail() {
            return recovers && !Files.exists(Paths.get(failed));
        }
    }
}
