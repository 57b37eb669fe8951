/* Writes 1.json to 6.json, the results of six made-up machines, for the command's tests and for
 * looking at a report of several. */
#include "host/numbers.h"
#include "tests/report/machines.h"

#include <stdio.h>

int main(void)
{
    static const made_up recipes[] = {
        {"desk", "Made-up 8-Core Desktop Processor", true, 1, 45, "package-0", {1, 9, 3}, 0.03},
        {"board", "Made-up embedded GPU", false, 3, 9, "VDD_IN", {4, 1, 1.4}, 0.02},
        {"other-board", "Made-up embedded GPU", false, 4.5, 6, "VDD_IN", {5, 1, 1.3}, 0.05},
        {"server", "Made-up server GPU with 80 GB", false, 0.1, 280, "board", {6, 1, 0.9}, 0.04},
        {"cloud", "Made-up virtual CPU", true, 2, 0, NULL, {1, 14, 0}, 0.1},
        {"laptop", "Made-up integrated GPU", false, 1.4, 18, "psys", {2.5, 1.1, 2}, 0.06},
    };
    for (int i = 0; i < BW_COUNT(recipes); i++) {
        char path[32];
        snprintf(path, sizeof path, "%d.json", i + 1);
        bw_bench_results results = make_up(recipes[i]);
        bw_error error;
        const bw_status status = bw_bench_results_write(path, &results, &error);
        bw_bench_results_release(&results);
        if (status != BW_OK) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
    return 0;
}
