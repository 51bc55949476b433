package flinklab.ask;

import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/**
 * Answers what the classes of one Flink release make of a configuration folder, a command line or
 * an SQL file. It reads a question a line as JSON, from the file named or else from its standard
 * input, and prints each answer. Both hold secrets, so a failure is reported without its message.
 */
public final class Ask {
    private static Sql sql;

    private Ask() {}

    /** The Go package ask describes the fields. */
    public static final class Question {
        public Map<String, byte[]> files = new HashMap<>();
        public Commands.Question command;
        public List<String> sql;
        public List<Values.Value> values;
        public Values.Memory memory;
        public boolean vocabulary;
        public DryRun.Question dryRun;
        public String operator;
        public String request;
        public String fileSystems;
        public List<String> flags;
        public String service;
        public List<Tables.Use> tables;
        public List<String> jars;
    }

    public static void main(String[] args) {
        PrintStream out = System.out;
        PrintStream err = System.err;
        PrintStream unheard = new PrintStream(new ByteArrayOutputStream());
        System.setOut(unheard);
        System.setErr(unheard);
        int code = 0;
        try (BufferedReader in = new BufferedReader(
                new InputStreamReader(args.length > 0 ? Files.newInputStream(Paths.get(args[0])) : System.in, StandardCharsets.UTF_8))) {
            ObjectMapper json = new ObjectMapper();
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                out.write(json.writeValueAsBytes(answer(json.readValue(line, Question.class))));
                out.println();
                out.flush();
            }
        } catch (Throwable failure) {
            for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
                StackTraceElement[] stack = cause.getStackTrace();
                boolean namesCode = cause instanceof LinkageError || cause instanceof ReflectiveOperationException;
                err.println((namesCode ? cause.toString() : cause.getClass().getName()) + (stack.length > 0 ? " at " + stack[0] : ""));
            }
            code = 1;
        }
        System.exit(code);
    }

    private static Object answer(Question question) throws Exception {
        if (question.sql != null) {
            sql = sql != null ? sql : new Sql();
            return sql.split(question.sql);
        }
        if (question.tables != null) {
            return Tables.build(question.tables, question.jars);
        }
        if (question.memory != null) {
            return Values.addUp(question.memory);
        }
        if (question.vocabulary) {
            return Values.vocabulary();
        }
        if (question.request != null) {
            return new Request(question.request);
        }
        if (question.operator != null) {
            return Operator.keys(question.operator);
        }
        if (question.fileSystems != null) {
            return FileSystems.find(question.fileSystems);
        }
        if (question.flags != null) {
            return Names.objection(question.flags);
        }
        if (question.service != null) {
            return Names.providers(question.service, question.jars);
        }
        Folder folder = Folder.load(question.files);
        if (question.dryRun != null) {
            return DryRun.run(question.dryRun);
        }
        if (question.values != null) {
            return Values.parse(question.values);
        }
        return question.command == null ? folder : Commands.read(question.command, folder.configuration);
    }
}
