/* bandwise terrain route */
#include "failure.h"
#include "job.h"
#include "json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OUTPUTS = 2 };

typedef struct route_job {
    cli_job job;
    const char *from, *to, *paths[OUTPUTS], *image_path;
    bw_coordinates coordinates;
    bool json;

    double ends[2][2];
    bw_raster map, image, picture;
    bw_router *router;
    bw_route route;
} route_job;

static const char *const coordinate_names[] = {"pixel", "map", "lonlat", NULL};

static const cli_option route_options[] = {
    {"from", "POINT", FIELD(route_job, from), .required = true,
     .help = "The start: ROW,COL of the cost map, counted from 0"},
    {"to", "POINT", FIELD(route_job, to), .required = true, .help = "The goal"},
    {"coordinates", FIELD(route_job, coordinates), .choices = coordinate_names,
     .help = "With map, a point is X,Y in the cost map's coordinate system, and with lonlat it is "
             "LONGITUDE,LATITUDE"},
    {"output", "ROUTE", .letter = 'o', FIELD(route_job, paths[0]),
     .help = "Write the route as .csv or .geojson, or as a picture: .png, .jpg or .tif"},
    {"picture", "FILE", FIELD(route_job, paths[1]), .help = "Also write a picture"},
    {"image", "IMAGE", FIELD(route_job, image_path),
     .help = "Draw the picture over this image (default: over the costs)"},
    {"json", FIELD(route_job, json), .help = "Print the cost and the path as JSON"},
    {0},
};

/* Two numbers, as in "12,40" or "(12, 40)". */
static void parse_point(const route_job *self, const char *option, const char *text, double *point)
{
    static const char *const forms[] = {"ROW,COL in whole numbers", "X,Y", "LONGITUDE,LATITUDE"};
    const char *at = text + strspn(text, " (["), *rest = NULL;
    bool sound = text[strspn(text, "+-0123456789.eE, ()[]")] == '\0';
    for (int i = 0; sound && i < 2; i++, at = rest + 1) {
        char *end = NULL;
        point[i] = strtod(at, &end);
        rest = end + strspn(end, i ? " )]" : " ");
        sound = end != at && *rest == (i ? '\0' : ',') && isfinite(point[i]) &&
                (self->coordinates != BW_COORDINATES_PIXEL || point[i] == floor(point[i]));
    }
    if (!sound) {
        exit_with_usage_error("--%s needs %s, not '%s'%s", option, forms[self->coordinates], text,
                              self->coordinates ? "" : "; --coordinates allows others");
    }
}

static bw_output_kind kind_of(const route_job *self, int output)
{
    return output == 0 && self->paths[0] ? bw_route_output_kind(self->paths[0]) : BW_OUTPUT_PICTURE;
}

/* Other formats would hold a picture's samples, which nobody means by a route. */
static void check_picture_name(const route_job *self, int output)
{
    static const char *const extensions[] = {".png", ".jpg", ".jpeg", ".tif", ".tiff", NULL};
    const char *path = self->paths[output];
    bool known = !path || kind_of(self, output) != BW_OUTPUT_PICTURE;
    for (int i = 0; extensions[i]; i++) {
        known |= has_extension(path, extensions[i]);
    }
    if (!known) {
        exit_with_usage_error("%s: the extension picks the format; use %s.png, .jpg or .tif", path,
                              output == 0 ? ".csv, .geojson, " : "");
    }
}

static bw_status write_output(route_job *self, int output, bw_error *error)
{
    const char *path = self->paths[output];
    if (kind_of(self, output) != BW_OUTPUT_PICTURE) {
        return bw_outputs_write_route(self->job.outputs, path, &self->route, &self->map, error);
    }
    bw_raster_release(&self->picture);
    TRY(bw_route_paint(&self->route, &self->map, self->image_path ? &self->image : NULL, NULL,
                       &self->picture, error));
    return bw_outputs_write_raster(self->job.outputs, path, &self->picture, error);
}

static json_t *describe_route(const bw_route *route)
{
    json_t *path = json_array();
    for (int64_t i = 0; i < route->count; i++) {
        path = append_json(path, json_pack("[ii]", route->cells[i].row, route->cells[i].column));
    }
    return json_pack("{sf sf sI so}", "cost", route->cost, "length", route->length,
                     "searched_cells", (json_int_t)route->searched_cells, "path", path);
}

static bw_status read_inputs(route_job *self, const char *path, bw_error *error)
{
    bw_read_options options = self->job.read_options;
    options.role = BW_READ_ANYTHING;
    TRY(bw_raster_read(path, &options, &self->map, error));
    TRY(job_protect(&self->job, self->image_path, error));
    options = bw_read_defaults();
    options.role = BW_READ_CUBE;
    options.apply_alpha = true;
    return self->image_path ? bw_raster_read(self->image_path, &options, &self->image, error)
                            : BW_OK;
}

static bw_status plan_route(route_job *self, operand_list paths, bw_error *error)
{
    cli_job *job = &self->job;
    TRY(job_begin(job, paths, error));
    TRY(read_inputs(self, paths.values[0], error));
    bw_cell ends[2];
    for (int i = 0; i < 2; i++) {
        TRY(bw_raster_locate(&self->map, self->coordinates, self->ends[i], &ends[i], error));
    }
    for (int i = 0; i < OUTPUTS; i++) {
        TRY(job_reserve(job, self->paths[i], kind_of(self, i), error));
    }
    job->context_options.host_only = true;
    TRY(job_start(job, error));

    TRY(bw_router_create(job->context, &self->router, error));
    for (int32_t run = 0; run < job->repeat; run++) {
        bw_route_release(&self->route);
        TRY(bw_router_run(self->router, &self->map, ends[0], ends[1], &self->route, error));
    }
    for (int i = 0; i < OUTPUTS; i++) {
        TRY(self->paths[i] ? write_output(self, i, error) : BW_OK);
    }
    job->quiet |= self->json;
    job_summarise(job, self->paths[0] ? self->paths[0] : paths.values[0],
                  "a route from %d,%d to %d,%d, of cost %.9g in %" PRId64 " steps", ends[0].row,
                  ends[0].column, ends[1].row, ends[1].column, self->route.cost,
                  self->route.count - 1);
    TRY(self->json ? print_json(describe_route(&self->route), error) : BW_OK);
    return job_commit(job, job->report_path, error);
}

static bw_status run_route(int argc, char **argv, bw_error *error)
{
    route_job self = {.job = job_defaults()};
    option_group groups[] = {
        {"Options", route_options, .settings = &self}, job_options(&self.job), {0}};
    const operand_list paths = parse_arguments(&terrain_route_command, groups, argc, argv);
    parse_point(&self, "from", self.from, self.ends[0]);
    parse_point(&self, "to", self.to, self.ends[1]);
    for (int i = 0; i < OUTPUTS; i++) {
        check_picture_name(&self, i);
    }
    if (self.image_path && !self.paths[1] &&
        !(self.paths[0] && kind_of(&self, 0) == BW_OUTPUT_PICTURE)) {
        exit_with_usage_error("--image has no effect without a picture; add --picture route.png");
    }
    const bw_status status = plan_route(&self, paths, error);
    bw_router_destroy(self.router);
    job_end(&self.job);
    bw_route_release(&self.route);
    bw_raster_release(&self.picture);
    bw_raster_release(&self.image);
    bw_raster_release(&self.map);
    return status;
}

const cli_command terrain_route_command = {
    .name = "terrain route",
    .summary = "Find the cheapest route over a cost map",
    .usage = "COST --from ROW,COL --to ROW,COL [-o ROUTE]",
    .details = "A route steps to any of a cell's eight neighbours, for the mean of the two costs "
               "times the step's length. Cells that are NaN, infinite or no-data are impassable. "
               "The search runs on the host, and needs no device.",
    .example = "cost.tif --from 10,10 --to 130,120 -o route.geojson",
    .min_operands = 1,
    .max_operands = 1,
    .run = run_route,
};
