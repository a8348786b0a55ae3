import edu.mit.csail.sdg.alloy4.A4Reporter;
import edu.mit.csail.sdg.ast.Module;
import edu.mit.csail.sdg.ast.Sig;
import edu.mit.csail.sdg.parser.CompUtil;
import edu.mit.csail.sdg.translator.A4Options;
import edu.mit.csail.sdg.translator.A4Solution;
import edu.mit.csail.sdg.translator.TranslateAlloyToKodkod;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import kodkod.engine.satlab.SATFactory;

/**
 * Usage: java -cp ALLOY.jar Enumerate.java MODEL SOLVER
 *
 * Enumerates the instances of the model's first command twice, so that the JVM is warm. Prints the
 * seconds of the second pass, and then a line for each instance with its fields between tabs.
 */
class Enumerate {
    public static void main(String[] arguments) {
        Module model = CompUtil.parseEverything_fromFile(A4Reporter.NOP, null, arguments[0]);
        A4Options options = new A4Options();
        options.solver = SATFactory.find(arguments[1]).orElseThrow();

        enumerate(model, options);
        long started = System.nanoTime();
        List<String> instances = enumerate(model, options);
        System.out.println((System.nanoTime() - started) / 1e9);
        System.out.println(String.join("\n", instances));
    }

    static List<String> enumerate(Module model, A4Options options) {
        List<String> instances = new ArrayList<>();
        A4Solution solution = TranslateAlloyToKodkod.execute_command(
            A4Reporter.NOP, model.getAllReachableSigs(), model.getAllCommands().get(0), options);
        for (; solution.satisfiable(); solution = solution.next())
            instances.add(show(model, solution));
        return instances;
    }

    static String show(Module model, A4Solution solution) {
        StringJoiner line = new StringJoiner("\t");
        for (Sig sig : model.getAllSigs())
            for (Sig.Field field : sig.getFields())
                line.add(solution.eval(field).toString());
        return line.toString();
    }
}
