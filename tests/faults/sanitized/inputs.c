/* The jobs' inputs: three stripes of classes, as cubes, photographs and files. */
#include "tests/faults/sanitized/jobs.h"
#include "tests/ops/scene.h"
#include "tests/report/machines.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { ROWS = 12, COLUMNS = 15, LARGE_ROWS = 70, LARGE_COLUMNS = 66, PHOTO_SIDE = 30 };

struct job_inputs inputs;

static uint64_t random_state = 1;
static bw_error problem;
static char folder[] = "files-XXXXXX";

static void require(bool holds)
{
    if (!holds) {
        fprintf(stderr, "the inputs can't be made: %s\n", problem.message);
        exit(EXIT_FAILURE);
    }
}

static bw_raster new_raster(bw_sample_type type, int64_t rows, int64_t columns, int64_t bands)
{
    void *data = fixture_array(&inputs.arena, rows * columns * bands, bw_sample_size(type));
    bw_raster made = bw_raster_view(data, type, rows, columns, bands, BW_BIP);
    made.metadata.georeference =
        (bw_georeference){.map_info = "UTM, 1, 1, 500000, 4000000, 2, 2, 30, North, WGS-84",
                          .has_transform = true,
                          .transform = {500000, 2, 0, 4000000, 0, -2}};
    return made;
}

static int class_at(const bw_raster *raster, int64_t pixel, int frame)
{
    return (int)(pixel % raster->columns * CLASSES / raster->columns + frame) % CLASSES;
}

static bw_raster new_spectra(bw_sample_type type, int64_t rows, int64_t columns)
{
    static const double wavelengths[BANDS] = {450, 500, 550, 600, 650, 700};
    static const char *const names[BANDS] = {"a", "b", "c", "d", "e", "f"};
    bw_raster made = new_raster(type, rows, columns, BANDS);
    made.metadata.wavelengths = wavelengths;
    made.metadata.band_names = names;
    return made;
}

static bw_raster make_cube(int64_t rows, int64_t columns, int frame)
{
    bw_raster cube = new_spectra(BW_FLOAT32, rows, columns);
    float *values = cube.data;
    for (int64_t i = 0; i < rows * columns * BANDS; i++) {
        const bool peak = i % CLASSES == class_at(&cube, i / BANDS, frame);
        const double gain = frame == 0 && i / BANDS == 40 ? 60 : 1;
        values[i] = (float)(gain * (0.3 + 0.3 * peak + 0.1 * random_signed(&random_state)));
    }
    values[(ptrdiff_t)(20 + frame) * BANDS] = NAN;
    return cube;
}

static bw_raster make_counts(int64_t rows, const float *reflectance, double level)
{
    bw_raster counts = new_spectra(BW_UINT16, rows, COLUMNS);
    for (int64_t i = 0; i < rows * COLUMNS * BANDS; i++) {
        ((uint16_t *)counts.data)[i] =
            (uint16_t)(level * (reflectance ? fmin(reflectance[i], 1) : 1));
    }
    return counts;
}

static bw_raster make_labels(int frame)
{
    static const bw_class legend[CLASSES] = {{1, "water", true, {0, 0, 255}},
                                             {2, "grass", true, {0, 255, 0}},
                                             {3, "s\xc3\xa5nd", true, {255, 255, 0}}};
    bw_raster labels = new_raster(BW_UINT8, ROWS, COLUMNS, 1);
    labels.metadata.classes = legend;
    labels.metadata.class_count = CLASSES;
    for (int pixel = 0; pixel < ROWS * COLUMNS; pixel++) {
        ((uint8_t *)labels.data)[pixel] =
            (uint8_t)(pixel / COLUMNS % 3 ? 0 : 1 + class_at(&labels, pixel, frame));
    }
    return labels;
}

static bw_raster make_noise(int64_t rows, int64_t columns, int64_t bands)
{
    bw_raster noise = new_raster(BW_UINT8, rows, columns, bands);
    for (int64_t i = 0; i < rows * columns * bands; i++) {
        ((uint8_t *)noise.data)[i] = (uint8_t)(128 + 100 * random_signed(&random_state));
    }
    return noise;
}

static void make_frame(frame_inputs *in, int frame)
{
    in->cube = make_cube(ROWS, COLUMNS, frame);
    in->large_cube = make_cube(LARGE_ROWS, LARGE_COLUMNS, frame);
    in->capture = make_counts(ROWS, in->cube.data, 4000);
    in->labels = make_labels(frame);
    in->photo = make_noise(ROWS, COLUMNS, 3);
    in->costs = make_noise(PHOTO_SIDE, PHOTO_SIDE, 1);
    in->bench = make_up((made_up){"desk", "CPU", true, 1 + frame, 45, "rail", {1, 9, 0}, 0.03});
}

static void make_models(void)
{
    const bw_scene scene = {&inputs.frames[1].cube, &inputs.frames[1].labels, NULL};
    bw_context *context = NULL;
    bw_train_options options = bw_train_defaults();
    options.filter = BW_FILTER_KNN;
    options.cost = 1;
    require(!bw_context_create(&(bw_context_options){.host_only = true}, &context, &problem));
    require(!bw_train(context, &scene, 1, &options, &inputs.linear, NULL, &problem));
    options.kernel = BW_SVM_RBF;
    options.gamma = 0.2;
    require(!bw_train(context, &scene, 1, &options, &inputs.rbf, NULL, &problem));
    bw_context_destroy(context);

    require(!bw_terrain_model_create(&(bw_terrain_sizes){3, 2, 3, 4, CLASSES}, 1, &inputs.terrain,
                                     &problem));
    require(!bw_autoencoder_create(&(bw_autoencoder_sizes){BANDS, BANDS, 4, 2}, &inputs.autoencoder,
                                   &problem));
    for (int i = 0; i < BW_AUTOENCODER_LAYERS; i++) {
        const bw_autoencoder_layer *layer = &inputs.autoencoder->layers[i];
        for (int weight = 0; weight < layer->outputs * layer->inputs; weight++) {
            layer->weights[weight] = (float)random_signed(&random_state);
        }
    }
}

static const struct {
    const char *path, *text;
} text_files[] = {
    {"libsvm.model", "svm_type c_svc\nkernel_type rbf\ngamma 0.5\nnr_class 2\ntotal_sv 2\nrho 0.5\n"
                     "label 1 2\nprobA -1\nprobB 0.1\nnr_sv 1 1\nSV\n1 1:1 2:2\n-1 1:3\n"},
    {"cascade.xml",
     "<opencv_storage><cascade><stageType>BOOST</stageType><featureType>LBP</featureType>"
     "<height>24</height><width>24</width><featureParams><maxCatCount>256</maxCatCount>"
     "</featureParams><stageNum>1</stageNum><stages><_><maxWeakCount>1</maxWeakCount>"
     "<stageThreshold>0</stageThreshold><weakClassifiers><_><internalNodes>0 -1 0 -1 0 -1 0 -1 0 "
     "-1 0"
     "</internalNodes><leafValues>-0.75 0.25</leafValues></_></weakClassifiers></_></stages>"
     "<features><_><rect>3 0 3 2</rect></_></features></cascade></opencv_storage>\n"},
    {"references.csv", "id;x;y;kind\nr1;1,5;2;caf\xe9\nr2;3;4;tea\nr3;5;6;tea\nr4;1;1;caf\xe9\n"},
    {"queries.csv", "id,y,x\nq1,2,1\n=q2,5,5\n"},
    {"palette.csv", "label,name,colour\n1,sea,#0000ff\n2,wood,#00ff00\n3,dune,#ffff00\n"},
    {"scenes.csv", "cube,labels,patient\na.hdr,a.png,One\nb.hdr,b.png,one\n"},
    {"grid.asc", "ncols 2\nnrows 1\nxllcorner 5\nyllcorner 5\ncellsize 1\n1 2\n"},
    {"fields.geojson",
     "{\"type\":\"FeatureCollection\",\"crs\":{\"type\":\"name\",\"properties\":{\"name\":"
     "\"EPSG:32630\"}},\"features\":[{\"type\":\"Feature\",\"properties\":{\"kind\":\"oats\"},"
     "\"geometry\":{\"type\":\"Point\",\"coordinates\":[500003,3999997]}}]}"},
    {"sys/class/powercap/intel-rapl:0/name", "package-0\n"},
    {"sys/class/powercap/intel-rapl:0/energy_uj", "1000\n"},
    {"sys/class/powercap/intel-rapl:0/max_energy_range_uj", "50000000\n"},
    {"sys/class/thermal/thermal_zone0/type", "cpu\n"},
    {"sys/class/thermal/thermal_zone0/temp", "45000\n"},
};

static void write_files(void)
{
    static const char *const folders[] = {"pictures/a", "pictures/b",
                                          "sys/class/powercap/intel-rapl:0",
                                          "sys/class/thermal/thermal_zone0"};
    for (int i = 0; i < BW_COUNT(folders); i++) {
        bw_make_folders(folders[i]);
    }
    for (int i = 0; i < BW_COUNT(text_files); i++) {
        FILE *file = fopen(text_files[i].path, "w");
        require(file && fputs(text_files[i].text, file) >= 0 && fclose(file) == 0);
    }
    FILE *meter = fopen("meter.csv", "w");
    for (int second = 0; meter && second < 30; second++) {
        fprintf(meter, "%d,%d\n", METER_START + second, 10 + second);
    }
    require(meter && fclose(meter) == 0);
    const frame_inputs *in = inputs.frames;
    require(!bw_raster_write("pictures/a/1.png", &in[0].photo, &problem));
    require(!bw_raster_write("pictures/b/2.jpg", &in[1].photo, &problem));
    require(!bw_raster_write("labels.hdr", &in->labels, &problem));
    require(!bw_raster_write("large.hdr", &in->large_cube, &problem));

    bw_picture_options plain = bw_picture_defaults();
    bw_raster mask;
    plain.legend = false;
    plain.scale = 1;
    require(!bw_picture_paint(NULL, &in->labels, &plain, &mask, NULL, &problem));
    require(!bw_raster_write("mask.png", &mask, &problem));
    bw_raster_release(&mask);
}

void inputs_create(void)
{
    require(mkdtemp(folder) && chdir(folder) == 0 && setenv("TMPDIR", ".", 1) == 0);
    for (int frame = 0; frame < FRAMES; frame++) {
        make_frame(&inputs.frames[frame], frame);
    }
    inputs.white = make_counts(2, NULL, 4000);
    inputs.dark = make_counts(2, NULL, 10);
    make_models();
    write_files();
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void remove_folder(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void inputs_release(void)
{
    for (int frame = 0; frame < FRAMES; frame++) {
        bw_bench_results_release(&inputs.frames[frame].bench);
    }
    bw_model_destroy(inputs.linear);
    bw_model_destroy(inputs.rbf);
    bw_autoencoder_destroy(inputs.autoencoder);
    bw_terrain_model_destroy(inputs.terrain);
    bw_arena_release(&inputs.arena);
    require(chdir("..") == 0);
    remove_folder(folder);
}
