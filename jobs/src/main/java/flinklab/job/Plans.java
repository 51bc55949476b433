package flinklab.job;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;

/** Has statements of many kinds planned, and runs none. The planner reads most of its options only for the operator that needs them. */
final class Plans {
    private static final String COLUMNS = "(id INT, n BIGINT, word VARCHAR(9), ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)";

    private static final String[] TABLES = {
        "CREATE TABLE a " + COLUMNS + " WITH ('connector' = 'datagen', 'number-of-rows' = '9')",
        "CREATE TABLE b " + COLUMNS + " WITH ('connector' = 'datagen', 'number-of-rows' = '9')",
        "CREATE TABLE files (id INT, n BIGINT) PARTITIONED BY (id) WITH ('connector' = 'filesystem', 'path' = 'file:///tmp/plans', 'format' = 'csv')",
        "CREATE TABLE keyed (n BIGINT, id INT NOT NULL, word VARCHAR(3), PRIMARY KEY (n) NOT ENFORCED) WITH ('connector' = 'print')",
        "CREATE TABLE lookups.store.words (id INT, word STRING) WITH ('connector' = 'empty')",
    };

    private static final String[] STATEMENTS = {
        "SELECT COUNT(DISTINCT a.word), a.id, MAX(b.word) FROM a LEFT JOIN b ON a.id = b.id JOIN files f ON f.id = a.id GROUP BY a.id",
        // By default Flink 2.3 refuses an upsert key that is not the sink's key, so no other option may depend on this statement.
        "INSERT INTO keyed SELECT COUNT(*), id, MAX(word) FROM a GROUP BY id",
        "SELECT id, SUM(n) OVER (PARTITION BY id ORDER BY ts ROWS BETWEEN 2 PRECEDING AND CURRENT ROW), CAST(n AS CHAR(2)) FROM a"
                + " UNION ALL SELECT id, n, word FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY ts DESC) AS place FROM b) WHERE place = 1",
        "SELECT id, SUM(n) FROM a GROUP BY id, TUMBLE(ts, INTERVAL '1' SECOND)"
                + " UNION ALL SELECT a.id, b.n FROM a JOIN b ON a.id = b.id AND a.ts BETWEEN b.ts - INTERVAL '1' SECOND AND b.ts",
        "SELECT id, SUM(n) AS total FROM a WHERE id IN (SELECT id FROM b) GROUP BY id ORDER BY total LIMIT 3",
        "INSERT INTO files SELECT id, n FROM a",
        "SELECT * FROM a /*+ OPTIONS('number-of-rows' = '8') */ ORDER BY ts",
        "SELECT * FROM (SELECT id, PROCTIME() AS moment FROM a) t JOIN lookups.store.words FOR SYSTEM_TIME AS OF t.moment AS w ON t.id = w.id",
    };

    private Plans() {}

    static void explainAll() throws IOException {
        Files.createDirectories(Paths.get("/tmp/plans"));
        for (EnvironmentSettings mode : new EnvironmentSettings[] {EnvironmentSettings.inStreamingMode(), EnvironmentSettings.inBatchMode()}) {
            TableEnvironment tables = TableEnvironment.create(mode);
            Lookups.addTo(tables);
            for (String table : TABLES) {
                tables.executeSql(table);
            }
            for (String statement : STATEMENTS) {
                try {
                    tables.explainSql(statement);
                } catch (RuntimeException | AssertionError e) {
                    // Some markers rule a statement out. What is then not read shows in the comparison.
                    System.out.println("Not planned: " + e);
                }
            }
        }
    }
}
