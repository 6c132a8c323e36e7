/* Times an installed SVM-Light-TK library on one of its data files. Run by bench/peers.py.
   Arguments: KERNEL (its -F) COUNT DATA OUTPUT. Prints the best seconds, and writes float64 values. */

#include <time.h>

#include "svm_common.h"

double tree_kernel_not_norm(KERNEL_PARM *, DOC *, DOC *, int, int);

int main(int argc, char **argv) {
    KERNEL_PARM settings = {.first_kernel = atoi(argv[1])};
    LAMBDA = MU = 0.4;
    LAMBDA2 = LAMBDA * LAMBDA;
    TKGENERALITY = settings.first_kernel;

    long count = atol(argv[2]), pairs = count * (count + 1) / 2, words = 0;
    DOC *trees = calloc(count, sizeof(DOC));
    FILE *data = fopen(argv[3], "r");
    char *line = NULL;
    size_t capacity = 0;
    double label;
    for (long tree = 0; tree < count && getline(&line, &capacity, data) > 0; tree++)
        parse_document(line, trees + tree, &label, &words, 10, &settings);

    double *values = malloc(pairs * sizeof(double)), best = INFINITY;
    for (int round = 0; round < 3; round++) {
        double *next = values;
        clock_t start = clock();
        for (long row = 0; row < count; row++)
            for (long column = 0; column <= row; column++)
                *next++ = tree_kernel_not_norm(&settings, trees + row, trees + column, 0, 0);
        best = fmin(best, (double)(clock() - start) / CLOCKS_PER_SEC);
    }
    FILE *out = fopen(argv[4], "wb");
    fwrite(values, sizeof(double), pairs, out);
    printf("%g\n", best);
    return fclose(out);
}
