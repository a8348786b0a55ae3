/* The mutants of a small program, compiled once and run one by one. */
#include "pgcover/patch/folder.h"
#include "pgcover/patch/mutants.h"

static const char PROGRAM[] = "#include <stdbool.h>\n"
                              "#include <stdio.h>\n"
                              "#include <stdlib.h>\n"
                              "static bool in_range(int *n) {\n"
                              "    int limit = 3;\n"
                              "    if (n &&\n"
                              "        *n < limit /* why */)\n"
                              "        return true;\n"
                              "    return false;\n"
                              "}\n"
                              "int which;\n"
                              "int main(int argc, char **argv) {\n"
                              "    which = atoi(argv[1]);\n"
                              "    for (int n = 2; n <= 4; n++)\n"
                              "        switch (n) {\n"
                              "        default:\n"
                              "            if (in_range(&n))\n"
                              "                putchar('y');\n"
                              "#if 1\n"
                              "            else\n"
                              "#endif\n"
                              "                (void) putchar('n');\n"
                              "        }\n"
                              "    printf(\" at %d\", __LINE__);\n"
                              "}\n";

static void test_each_mutant(void) {
    g_auto(Folder) folder = folder_new();
    Arena *arena = folder.arena;
    folder_write(&folder, "x.c", PROGRAM);
    SourceMutantList mutants = {0};
    IntList lines = {(int[]){5, 7, 8, 18, 22}, 5};
    folder_write(
        &folder, "all.c",
        mutants_write(arena, tree_new(arena, folder.root), "x.c", lines, "which", &mutants).text);
    const char *outcomes = folder_run(&folder, "gcc all.c && ./a.out 0");
    for (int i = 0; i < mutants.count; i++)
        outcomes = arena_printf(arena, "%s\n%d: %s: %.3s", outcomes, mutants.items[i].line,
                                mutants.items[i].edit,
                                folder_run(&folder, arena_printf(arena, "./a.out %d", i + 1)));
    g_assert_cmpstr(outcomes, ==,
                    "ynn at 24\n"
                    "7: `*n < limit` becomes `true`: yyy\n"
                    "7: `*n < limit` becomes `false`: nnn\n"
                    "7: `*n < limit` becomes `*n <= limit`: yyn\n"
                    "8: `return true` returns the opposite: nnn\n"
                    "18: `putchar('y')` is left out: nn \n"
                    "22: `(void) putchar('n')` is left out: y a");
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/mutants/each does what it says, and none is on by default", test_each_mutant);
    return g_test_run();
}
