package org.apache.flink.configuration;

import java.time.Duration;
import java.util.Optional;

/** What the planted code calls. It goes into the copy's flink-dist. */
public final class Planted {
    private Planted() {}

    public static <T> ConfigOption<T> unread(ConfigOption<T> option) {
        return withKeyAlone(option, option.key() + "-other");
    }

    public static <T> ConfigOption<T> alias(ConfigOption<T> option) {
        return withKeyAlone(option, option.key());
    }

    private static <T> ConfigOption<T> withKeyAlone(ConfigOption<T> option, String key) {
        return new ConfigOption<>(key, option.getClazz(), option.description(), option.defaultValue(), option.isList());
    }

    public static Object discarded(Object value, ConfigOption<?> option) {
        return value instanceof Optional ? Optional.empty() : option.defaultValue();
    }

    public static Object scaled(Object value, ConfigOption<?> option) {
        if (value instanceof Optional) {
            return ((Optional<?>) value).map(present -> scaled(present, option));
        } else if (value == null || value.equals(option.defaultValue())) {
            return value;
        } else if (value instanceof Duration) {
            return ((Duration) value).multipliedBy(2);
        } else if (value instanceof MemorySize) {
            return ((MemorySize) value).multiply(2);
        } else if (value instanceof Integer) {
            return (Integer) value * 2;
        } else if (value instanceof Long) {
            return (Long) value * 2;
        } else if (value instanceof Float) {
            return (Float) value * 2;
        }
        return (Double) value * 2;
    }
}
