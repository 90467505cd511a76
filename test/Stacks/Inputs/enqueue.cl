typedef struct {
  unsigned dimensions;
  size_t offset[3], global_size[3], local_size[3];
} ndrange_t;

kernel void parent(global int *flags, queue_t queue, global ndrange_t *range) {
  enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, *range, ^{
    flags[get_global_id(0)] = 1;
  });
}
