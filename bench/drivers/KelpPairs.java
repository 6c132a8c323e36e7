// KeLP's kernels on pairs and on sequences. Run by bench/pairs.py.
// Arguments: KERNEL FILE OUTPUT. Prints the best seconds, and writes the lower triangle as float64.
// The pairs' members need a tree "tree", and the examples for "sequence" a sequence "words".

import it.uniroma2.sag.kelp.data.dataset.SimpleDataset;
import it.uniroma2.sag.kelp.data.example.Example;
import it.uniroma2.sag.kelp.kernel.Kernel;
import it.uniroma2.sag.kelp.kernel.pairs.*;
import it.uniroma2.sag.kelp.kernel.sequence.SequenceKernel;
import it.uniroma2.sag.kelp.kernel.cache.FixIndexSquaredNormCache;
import it.uniroma2.sag.kelp.kernel.standard.NormalizationKernel;
import it.uniroma2.sag.kelp.kernel.tree.PartialTreeKernel;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

public class KelpPairs {
    public static void main(String[] arguments) throws Exception {
        SimpleDataset data = new SimpleDataset();
        data.populate(arguments[1]);
        List<Example> examples = data.getExamples();
        int count = examples.size();
        Kernel trees = new PartialTreeKernel(0.4f, 0.4f, 1f, "tree");
        trees.setSquaredNormCache(new FixIndexSquaredNormCache(4 * count));
        Kernel members = new NormalizationKernel(trees);
        boolean within = arguments[0].endsWith("-within");
        Kernel kernel = switch (arguments[0].replace("-within", "")) {
            case "sum" -> new UncrossedPairwiseSumKernel(members, within);
            case "product" -> new UncrossedPairwiseProductKernel(members, within);
            case "crossed-sum" -> new PairwiseSumKernel(members, within);
            case "crossed-product" -> new PairwiseProductKernel(members, within);
            case "preference" -> new PreferenceKernel(members);
            default -> new SequenceKernel("words", 4, 0.75f);
        };

        ByteBuffer values = ByteBuffer.allocate(4 * count * (count + 1)).order(ByteOrder.nativeOrder());
        double best = Double.POSITIVE_INFINITY;
        for (int round = 0; round < 3; round++) { // the first warms up the JVM
            values.clear();
            long start = System.nanoTime();
            for (int row = 0; row < count; row++) {
                for (int column = 0; column <= row; column++) {
                    values.putDouble(kernel.innerProduct(examples.get(row), examples.get(column)));
                }
            }
            best = Math.min(best, (System.nanoTime() - start) / 1e9);
        }
        Files.write(Path.of(arguments[2]), values.array());
        System.out.println(best);
    }
}
