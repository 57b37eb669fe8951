/* Time and energy against size: the fits, their errors on sizes left out, and predictions. */
#include "host/text.h"
#include "src/report/fit.h"
#include "src/report/sections/sections.h"

#include <math.h>

enum { TIME, ENERGY, MEASURES, CURVE_PIECES = 12 };

/* One measure of one series of inputs on one platform. */
typedef struct curve {
    const bw_entry *first;
    bw_cost *points;
    const bw_entry **entries;
    int32_t count;
    double smallest, largest; /* sizes */
    bw_fit fit;
    double mean_error, worst_error;
} curve;

typedef struct size_study {
    const bw_survey *survey;
    const bw_bench_report_options *options;
    curve curves[MEASURES];
    bw_figure figures[MEASURES];
    bw_tabular held_out[MEASURES], fits[MEASURES], predicted;
    bw_prediction *predictions;
    int32_t prediction_count;
} size_study;

static bool in_series(const bw_entry *entry, const bw_entry *of)
{
    return bw_is_correct(entry->measured, BW_CASE_DEFAULT) && entry->measured->series &&
           entry->problem->main == of->problem->main &&
           bw_same_text(entry->measured->series, of->measured->series);
}

static bool opens_series(const bw_survey *survey, const bw_entry *entry)
{
    const bw_entry *first = survey->entries;
    while (first < entry && !in_series(first, entry)) {
        first++;
    }
    return first == entry && in_series(entry, entry);
}

/* Energy is fitted only over cases that have the same rails. */
static void gather(const bw_survey *survey, const bw_entry *series, const bw_platform *platform,
                   int measure, curve *found)
{
    *found = (curve){.points = found->points, .entries = found->entries, .smallest = INFINITY};
    BW_EACH_ENTRY (survey, entry) {
        const bw_bench_case *measured = entry->measured;
        if (entry->platform != platform || !in_series(entry, series)) {
            continue;
        }
        found->first = found->count ? found->first : entry;
        if (measure == TIME || (bw_has_energy(measured) &&
                                !strcmp(bw_rails_of(survey->draft, measured),
                                        bw_rails_of(survey->draft, found->first->measured)))) {
            const double size = (double)measured->items;
            found->entries[found->count] = entry;
            found->points[found->count++] =
                (bw_cost){size, measure == TIME ? measured->seconds : measured->energy.joules};
            found->smallest = fmin(found->smallest, size);
            found->largest = fmax(found->largest, size);
        }
    }
}

static bool is_fitted(const curve *line)
{
    return line->count >= BW_FEWEST_SIZES && line->smallest < line->largest;
}

static void put_subject(bw_tabular *table, const bw_entry *entry)
{
    bw_tabular_text(table, entry->problem->name);
    bw_tabular_text(table, entry->measured->series);
    bw_tabular_text(table, entry->platform->label);
}

static void fit_curve(size_study *study, int measure)
{
    curve *line = &study->curves[measure];
    const char *rails = bw_rails_of(study->survey->draft, line->first->measured);
    line->fit = bw_fit_costs(line->points, line->count, -1);
    for (int32_t i = 0; i < line->count; i++) {
        const double error = bw_fit_held_out_error(line->points, line->count, i);
        line->mean_error += fabs(error) / line->count;
        line->worst_error = fmax(line->worst_error, fabs(error));
        bw_tabular *table = &study->held_out[measure];
        bw_tabular_text(table, line->first->problem->name);
        bw_tabular_text(table, line->first->platform->label);
        bw_tabular_text(table, line->entries[i]->problem->input);
        bw_tabular_count(table, line->entries[i]->measured->items);
        bw_tabular_number(table, 1e3 * line->points[i].cost, NULL);
        bw_tabular_number(table, 1e3 * line->points[i].cost * (1 + error), NULL);
        bw_tabular_number(table, 100 * error, NULL);
        if (measure == ENERGY) {
            bw_tabular_text(table, rails);
        }
    }
    bw_tabular *table = &study->fits[measure];
    put_subject(table, line->first);
    bw_tabular_count(table, line->count);
    bw_tabular_number(table, 1e3 * line->fit.fixed, NULL);
    bw_tabular_number(table, 1e3 * line->fit.rate * pow(1e6, line->fit.exponent), NULL);
    bw_tabular_number(table, line->fit.exponent, NULL);
    bw_tabular_number(table, 100 * line->mean_error, NULL);
    bw_tabular_number(table, 100 * line->worst_error, NULL);
    if (measure == ENERGY) {
        bw_tabular_text(table, rails);
    }
}

static void draw_span(bw_panel *panel, const curve *line, bw_mark_shape shape, double from,
                      double to)
{
    const int pieces = shape == BW_DASHES ? CURVE_PIECES / 4 : CURVE_PIECES;
    for (int i = 0; i < pieces; i++) {
        const double start = from * pow(to / from, (double)i / pieces);
        const double end = from * pow(to / from, (i + 1.0) / pieces);
        bw_panel_line(panel, (bw_style){line->first->platform->style.colour, shape}, start / 1e6,
                      1e3 * bw_fit_at(line->fit, start), end / 1e6,
                      1e3 * bw_fit_at(line->fit, end));
    }
}

static void draw_curve(const size_study *study, bw_panel *panel, const curve *line)
{
    const bw_style style = line->first->platform->style;
    draw_span(panel, line, BW_LINE, line->smallest, line->largest);
    double low = line->smallest, high = line->largest;
    BW_EACH (int64_t, size, study->options->sizes, study->options->size_count) {
        const double items = (double)*size;
        low = fmin(low, items);
        high = fmax(high, items);
        bw_panel_point(panel, (bw_style){style.colour, BW_RING}, items / 1e6,
                       1e3 * bw_fit_at(line->fit, items), NULL);
    }
    if (low < line->smallest) {
        draw_span(panel, line, BW_DASHES, line->smallest, low);
    }
    if (high > line->largest) {
        draw_span(panel, line, BW_DASHES, line->largest, high);
    }
    BW_EACH (bw_cost, point, line->points, line->count) {
        bw_panel_point(panel, style, point->size / 1e6, 1e3 * point->cost, NULL);
    }
}

static bw_estimate estimate(const curve *line, double size)
{
    if (!is_fitted(line)) {
        return (bw_estimate){NAN, NAN, NAN};
    }
    return (bw_estimate){bw_fit_at(line->fit, size), line->worst_error,
                         fmax(1, fmax(size / line->largest, line->smallest / size))};
}

static void predict(size_study *study, int64_t items)
{
    bw_draft *draft = study->survey->draft;
    const curve *energy = &study->curves[ENERGY];
    const bw_entry *first = study->curves[TIME].first;
    const bw_prediction made = {.device = first->platform->label,
                                .job = first->problem->name,
                                .series = bw_draft_text(draft, "%s", first->measured->series),
                                .units = bw_plural(draft, first->measured->unit),
                                .items = items,
                                .seconds = estimate(&study->curves[TIME], (double)items),
                                .joules = estimate(energy, (double)items),
                                .rails = is_fitted(energy) || energy->count == 0
                                             ? bw_rails_of(draft, energy->first->measured)
                                             : BW_NOT_MEASURED ": too few sizes have energy"};
    study->predictions[study->prediction_count++] = made;
    bw_tabular *table = &study->predicted;
    put_subject(table, first);
    bw_tabular_count(table, items);
    bw_tabular_text(table, first->measured->unit);
    bw_tabular_number(table, made.seconds.extrapolation, NULL);
    bw_tabular_number(table, 1e3 * made.seconds.value, NULL);
    bw_tabular_number(table, 1e3 * made.joules.value, BW_NOT_MEASURED);
    bw_tabular_text(table, is_fitted(energy) ? made.rails : NULL);
}

static void add_series(size_study *study, const bw_entry *series)
{
    const bw_survey *survey = study->survey;
    const char *title =
        bw_draft_join(survey->draft, series->problem->name, ", ", series->measured->series);
    const bw_axis x = {bw_draft_text(survey->draft, "Millions of %s",
                                     bw_plural(survey->draft, series->measured->unit)),
                       .logarithmic = true};
    bw_panel *panels[MEASURES] = {NULL};
    BW_EACH_PLATFORM (survey, platform) {
        for (int measure = 0; measure < MEASURES; measure++) {
            curve *line = &study->curves[measure];
            bw_figure *figure = &study->figures[measure];
            gather(survey, series, platform, measure, line);
            if (measure == ENERGY && line->first) {
                bw_note_rails(figure, platform, line->first->measured);
            }
            if (is_fitted(line)) {
                const bw_axis y = {measure == TIME ? "Time (ms)" : "Energy (mJ)",
                                   .logarithmic = true};
                panels[measure] =
                    panels[measure] ? panels[measure] : bw_figure_panel(figure, title, x, y);
                bw_figure_key(figure, platform->style, platform->label);
                fit_curve(study, measure);
                draw_curve(study, panels[measure], line);
            }
        }
        for (int32_t i = 0; is_fitted(&study->curves[TIME]) && i < study->options->size_count;
             i++) {
            predict(study, study->options->sizes[i]);
        }
    }
}

static void begin_measure(size_study *study, int measure)
{
    bw_draft *draft = study->survey->draft;
    const char *unit = measure == TIME ? "ms" : "mJ", *rails = measure == TIME ? "" : "|Rails";
    curve *line = &study->curves[measure];
    line->points = bw_draft_allocate(draft, study->survey->entry_count, sizeof *line->points);
    line->entries = bw_draft_allocate(draft, study->survey->entry_count, sizeof(void *));
    study->figures[measure] = bw_figure_begin(draft, 2);
    study->figures[measure].panel_height = 190;
    study->held_out[measure] = bw_tabular_begin(
        draft, 2,
        bw_draft_text(draft, "Job|Device|Input|Items|Measured (%s)|When left out (%s)|Error (%%)%s",
                      unit, unit, rails));
    study->fits[measure] = bw_tabular_begin(
        draft, 2,
        bw_draft_text(draft,
                      "Job|Series|Device|Sizes|a (%s)|b (%s)|c|Mean error (%%)|Worst error (%%)%s",
                      unit, unit, rails));
}

static void write_measure(bw_page *page, size_study *study, int measure)
{
    const char *name = measure == TIME ? "Time" : "Energy";
    bw_figure *figure = &study->figures[measure];
    if (study->options->size_count) {
        bw_figure_key(figure, (bw_style){BW_INK, BW_RING}, "predicted");
    }
    bw_page_figure(page, bw_draft_text(page->draft, "%s against size", name), figure,
                   &study->held_out[measure],
                   bw_draft_text(page->draft, "%s against size, measured and fitted.", name));
    bw_page_table(page, bw_draft_text(page->draft, "%s fits", name), &study->fits[measure],
                  bw_draft_text(page->draft,
                                "%s as a + b·nᶜ for n million items. Each error is at a size "
                                "that was left out of the fit.",
                                name));
}

void bw_write_sizes(bw_page *page, const bw_survey *survey, const bw_bench_report_options *options,
                    bw_bench_report *report)
{
    size_study study = {.survey = survey, .options = options};
    study.predictions = bw_draft_allocate(
        page->draft, (int64_t)survey->entry_count * options->size_count, sizeof *study.predictions);
    study.predicted =
        bw_tabular_begin(page->draft, BW_SUBJECT_COLUMNS,
                         "Job|Series|Device|Items|Item|Extrapolation|Time (ms)|Energy (mJ)|Rails");
    begin_measure(&study, TIME);
    begin_measure(&study, ENERGY);
    BW_EACH_ENTRY (survey, entry) {
        if (page->draft->error.status == BW_OK && opens_series(survey, entry)) {
            add_series(&study, entry);
        }
    }
    bw_page_heading(page, "Size");
    if (study.figures[TIME].panel_count == 0) {
        bw_page_paragraph(page, "Nothing is fitted, since no job was measured at three sizes.");
    }
    write_measure(page, &study, TIME);
    write_measure(page, &study, ENERGY);
    bw_page_table(page, "predictions", &study.predicted,
                  "Predictions. Extrapolation is how many times a size lies beyond those measured: "
                  "above 1, the errors on sizes left out may understate its own.");
    report->predictions = study.predictions;
    report->prediction_count = study.prediction_count;
}
