package flinklab.job;

import org.apache.flink.table.api.CompiledPlan;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Applies a scenario's code and table layers to the SQL that it is given, and saves the plan that it runs. */
public final class SqlPriorityTest {
    private SqlPriorityTest() {}

    public static void main(String[] args) throws Exception {
        JobSpec spec = new JobSpec(args);
        TableEnvironment tables = StreamTableEnvironment.create(spec.environment());
        spec.layer("table").forEach(tables.getConfig()::set);
        if (!spec.get("exercise").isEmpty()) {
            Lookups.addTo(tables);
        }
        spec.layer("create").values().forEach(tables::executeSql);

        CompiledPlan plan = tables.compilePlanSql(spec.get("insert"));
        spec.save("plan.json", plan.asJsonString());
        plan.execute();
        if (spec.get("exercise").equals("plans")) {
            Plans.explainAll();
        }
    }
}
