/* How near each stage comes to what its device's memory and arithmetic allow. */
#include "src/report/sections/sections.h"

#include <math.h>

double bw_roof_seconds(const bw_platform *platform, const bw_bench_stage *stage)
{
    const bool counted = stage->flops + stage->bytes > 0 && strcmp(stage->strategy, "host") != 0;
    return counted ? fmax(stage->flops / platform->flops_per_second,
                          stage->bytes / platform->bytes_per_second)
                   : NAN;
}

/* By the device's clock, since the roofs know nothing of transfers. */
static double kernel_seconds(const bw_bench_stage *stage)
{
    return stage->kernel_seconds > 0 ? stage->kernel_seconds : stage->seconds;
}

static bool has_place(const bw_entry *entry, const bw_bench_stage *stage)
{
    return bw_is_main_default(entry) && stage->flops > 0 && stage->bytes > 0 &&
           kernel_seconds(stage) > 0 && bw_roof_seconds(entry->platform, stage) > 0;
}

/* An operation is drawn once, for the first job that gives it the most arithmetic. */
static bool is_drawn(const bw_survey *survey, const bw_entry *entry, const bw_bench_stage *stage)
{
    BW_EACH_ENTRY (survey, other) {
        const bw_bench_stage *rival = other->platform == entry->platform
                                          ? bw_bench_case_stage(other->measured, stage->name)
                                          : NULL;
        if (rival && has_place(other, rival) &&
            (rival->flops > stage->flops || (rival->flops == stage->flops && other < entry))) {
            return false;
        }
    }
    return true;
}

static void add_stage(bw_panel *panel, bw_tabular *table, const bw_entry *entry,
                      const bw_bench_stage *stage)
{
    const bw_platform *platform = entry->platform;
    const double intensity = stage->flops / stage->bytes;
    const double rate = stage->flops / kernel_seconds(stage) / 1e9;
    const bool memory_bound = intensity * platform->bytes_per_second < platform->flops_per_second;
    bw_panel_point(panel, platform->style, intensity, rate, stage->name);
    bw_tabular_text(table, platform->label);
    bw_tabular_text(table, entry->problem->name);
    bw_tabular_text(table, stage->name);
    bw_tabular_text(table, stage->variant);
    bw_tabular_number(table, intensity, NULL);
    bw_tabular_number(table, rate, NULL);
    bw_tabular_text(table, memory_bound ? "memory" : "arithmetic");
    bw_tabular_number(table, 100 * bw_roof_seconds(platform, stage) / kernel_seconds(stage), NULL);
}

static void add_platform(bw_figure *figure, bw_tabular *table, const bw_survey *survey,
                         const bw_platform *platform)
{
    bw_draft *draft = survey->draft;
    const double peak = platform->flops_per_second / 1e9,
                 ridge = 1e9 * peak / platform->bytes_per_second;
    const bw_axis x = {"Arithmetic intensity (FLOP/byte)", true, ridge / 4, ridge * 4};
    const bw_axis y = {"GFLOP/s", true, .high = 1.5 * peak};
    bw_panel *panel = bw_figure_panel(figure, platform->label, x, y);
    BW_EACH_ENTRY (survey, entry) {
        const int32_t stages = entry->platform == platform ? entry->measured->stage_count : 0;
        BW_EACH (bw_bench_stage, stage, entry->measured->stages, stages) {
            if (has_place(entry, stage) && is_drawn(survey, entry, stage)) {
                add_stage(panel, table, entry, stage);
            }
        }
    }
    if (panel) {
        bw_panel_fit_axes(panel); /* the roofs run from side to side */
        const bw_style roof = {BW_INK, BW_LINE};
        bw_panel_line(panel, roof, panel->x.low, peak * panel->x.low / ridge, ridge, peak);
        bw_panel_line(panel, roof, ridge, peak, panel->x.high, peak);
        bw_panel_point(panel, (bw_style){BW_INK, BW_DOT}, ridge, peak,
                       bw_draft_join(draft,
                                     bw_draft_quantity(draft, platform->bytes_per_second, "B/s"),
                                     ", ", bw_draft_quantity(draft, 1e9 * peak, "FLOP/s")));
    }
}

void bw_write_rooflines(bw_page *page, const bw_survey *survey)
{
    bw_figure figure = bw_figure_begin(page->draft, 2);
    figure.panel_height = survey->platform_count > 1 ? 270 : 320;
    bw_tabular table = bw_tabular_begin(
        page->draft, 2, "Device|Job|Stage|Variant|FLOP/byte|GFLOP/s|Bound by|Of the roof (%)");
    BW_EACH_PLATFORM (survey, platform) {
        if (platform->flops_per_second > 0) {
            add_platform(&figure, &table, survey, platform);
        } else {
            bw_figure_note(&figure, bw_draft_text(page->draft, "%s: its roofs were not measured",
                                                  platform->label));
        }
    }
    bw_page_heading(page, "Rooflines");
    if (figure.panel_count == 0) {
        bw_page_paragraph(page, "No device's bandwidth and peak rate were measured.");
    }
    bw_page_figure(page, "Rooflines", &figure, &table,
                   "Each operation's default variant, by the device's clock, under the measured "
                   "roofs. Work is what the algorithm needs, not what a kernel does, so data that "
                   "stays in a cache can lift a point above its roof.");
}
