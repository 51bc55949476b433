package flinklab.ask;

import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.runtime.rest.handler.AbstractHandler;
import org.apache.flink.runtime.webmonitor.handlers.JarRunMessageParameters;
import org.apache.flink.runtime.webmonitor.handlers.JarRunRequestBody;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/** What a request to run a jar may hold, and whether the server's own mapper refuses a body. */
final class Request {
    public final List<String> fields = new ArrayList<>();
    public final List<String> parameters = new ArrayList<>();
    public boolean refused;

    Request(String body) throws ReflectiveOperationException {
        Field field = AbstractHandler.class.getDeclaredField("MAPPER");
        field.setAccessible(true);
        ObjectMapper mapper = (ObjectMapper) field.get(null);
        mapper.getDeserializationConfig().introspect(mapper.constructType(JarRunRequestBody.class)).findProperties().stream()
                .filter(property -> property.hasConstructorParameter())
                .forEach(property -> fields.add(property.getName()));
        new JarRunMessageParameters().getQueryParameters().forEach(parameter -> parameters.add(parameter.getKey()));
        try {
            mapper.readValue(body, JarRunRequestBody.class);
        } catch (IOException e) {
            refused = true;
        }
    }
}
