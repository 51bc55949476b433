package flinklab.job;

import java.util.Collection;
import java.util.Collections;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.functions.AsyncLookupFunction;

/** A catalog of empty tables for a lookup join, since no connector of the release has one. */
public final class Lookups extends GenericInMemoryCatalog {
    private Lookups() {
        super("lookups", "store");
    }

    @SuppressWarnings("deprecation") // Its successor takes only a catalog that a service file names.
    static void addTo(TableEnvironment tables) {
        tables.registerCatalog("lookups", new Lookups());
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new Empty());
    }

    private static final class Empty implements DynamicTableSourceFactory, LookupTableSource {
        @Override
        public DynamicTableSource createDynamicTableSource(DynamicTableSourceFactory.Context context) {
            return this;
        }

        @Override
        public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
            return AsyncLookupFunctionProvider.of(new Nothing());
        }

        @Override
        public String factoryIdentifier() {
            return "empty";
        }

        @Override
        public Set<ConfigOption<?>> requiredOptions() {
            return Collections.emptySet();
        }

        @Override
        public Set<ConfigOption<?>> optionalOptions() {
            return Collections.emptySet();
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "empty";
        }
    }

    /** The planner generates code that names this class, so it is public. */
    public static final class Nothing extends AsyncLookupFunction {
        private static final long serialVersionUID = 1L;

        @Override
        public CompletableFuture<Collection<RowData>> asyncLookup(RowData key) {
            return CompletableFuture.completedFuture(Collections.emptyList());
        }
    }
}
