/* The portable dialect on OpenCL. docs/architecture.md has its rules; cuda.cl is its other half. */

typedef int int32_t;
typedef uint uint32_t;
typedef long int64_t;

/* Opens a kernel that is always launched with work-groups of `size` items. */
#define KERNEL(size) __kernel __attribute__((reqd_work_group_size(size, 1, 1))) void
#define HELPER static inline __attribute__((always_inline))

/* Memory that a work-group shares; at the top of a kernel only. */
#define LOCAL_ARRAY(type, name, count) __local type name[count]

#define item_index() ((int)get_local_id(0))
#define group_index() ((int)get_group_id(0))
#define group_count() ((int)get_num_groups(0))

/* Every item of the group must reach these. The second also orders global memory. */
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define group_global_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

/* A parameter that is read through the texture units, and the float4 at a place inside it. */
#define IMAGE __read_only image2d_t
#define image_read(image, row, column) read_imagef(image, (int2)(column, row))
