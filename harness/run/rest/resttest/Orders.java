import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A job that runs until it is cancelled, and compiles against every supported release. */
public class Orders {
  public static void main(String[] args) throws Exception {
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    env.getConfig().setGlobalJobParameters(Configuration.fromMap(Map.of("db.login", "ZQ7job4x")));
    if (args[0].equals("orders")) {
      env.enableCheckpointing(61_000);
    }
    env.fromSequence(0, Long.MAX_VALUE)
        .name("read")
        .setParallelism(1)
        .map(Orders::slowly)
        .name("parse")
        .setParallelism(1)
        .keyBy(n -> n % 10)
        .reduce(Long::sum)
        .name("total")
        .filter(n -> false)
        .name("write")
        .setParallelism(1);
    env.execute(args[0]);
  }

  private static Long slowly(Long n) throws InterruptedException {
    Thread.sleep(200);
    return n;
  }
}
