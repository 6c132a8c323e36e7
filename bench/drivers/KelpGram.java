// Times KeLP on a file of bracketed trees. Run by bench/peers.py.
// Arguments: KIND TREES WORDSPACE OUTPUT. Prints the best seconds, and writes float64 values.

import it.uniroma2.sag.kelp.data.manipulator.LexicalStructureElementManipulator;
import it.uniroma2.sag.kelp.data.representation.structure.similarity.LexicalStructureElementSimilarity;
import it.uniroma2.sag.kelp.data.representation.tree.TreeRepresentation;
import it.uniroma2.sag.kelp.kernel.tree.PartialTreeKernel;
import it.uniroma2.sag.kelp.kernel.tree.SmoothedPartialTreeKernel;
import it.uniroma2.sag.kelp.kernel.tree.SubSetTreeKernel;
import it.uniroma2.sag.kelp.wordspace.Wordspace;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleBiFunction;

public class KelpGram {
    public static void main(String[] arguments) throws Exception {
        List<TreeRepresentation> trees = new ArrayList<>();
        for (String line : Files.readAllLines(Path.of(arguments[1]))) {
            TreeRepresentation tree = new TreeRepresentation();
            tree.setDataFromText(line);
            trees.add(tree);
        }
        ToDoubleBiFunction<TreeRepresentation, TreeRepresentation> kernel;
        if (arguments[0].equals("sptk")) {
            // KeLP is fastest with each word's vector attached to its node beforehand.
            Wordspace words = new Wordspace(arguments[2]);
            String name = LexicalStructureElementManipulator.DEFAULT_ENRICHMENT_NAME;
            for (TreeRepresentation tree : trees) {
                LexicalStructureElementManipulator.enrichTreeRepresentation(tree, words, name);
            }
            var similarity = new LexicalStructureElementSimilarity(words);
            kernel = new SmoothedPartialTreeKernel(0.4f, 0.4f, 1f, 0f, similarity, "t")::kernelComputation;
        } else if (arguments[0].equals("ptk")) {
            kernel = new PartialTreeKernel(0.4f, 0.4f, 1f, "t")::kernelComputation;
        } else {
            SubSetTreeKernel subsets = new SubSetTreeKernel(0.4f, "t");
            subsets.setIncludeLeaves(false);
            kernel = subsets::kernelComputation;
        }

        int count = trees.size();
        ByteBuffer values = ByteBuffer.allocate(4 * count * (count + 1)).order(ByteOrder.nativeOrder());
        double best = Double.POSITIVE_INFINITY;
        for (int round = 0; round < 3; round++) { // the first warms up the JVM
            values.clear();
            long start = System.nanoTime();
            for (int row = 0; row < count; row++) {
                for (int column = 0; column <= row; column++) {
                    values.putDouble(kernel.applyAsDouble(trees.get(row), trees.get(column)));
                }
            }
            best = Math.min(best, (System.nanoTime() - start) / 1e9);
        }
        Files.write(Path.of(arguments[3]), values.array());
        System.out.println(best);
    }
}
