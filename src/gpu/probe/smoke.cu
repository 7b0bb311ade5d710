// The smoke kernel: c = a * b for n-by-n matrices in row order, n a multiple of COLUMNS.
// After a change, run `.ci/checks/ptx.sh --write`. The stand-in driver compiles this file as C.

// Each thread computes this many neighbouring values of one row.
#define COLUMNS 8

#ifdef __cplusplus
extern "C"
#endif
__global__ void smoke_matmul(const float *a, const float *b, float *c, int n) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * COLUMNS;
  if (row >= n || first >= n) return;

  float sums[COLUMNS] = {0};
#pragma unroll 1
  for (int k = 0; k < n; k++) {
    float left = a[row * n + k];
    const float *right = b + k * n + first;
    for (int j = 0; j < COLUMNS; j++) sums[j] += left * right[j];
  }
  for (int j = 0; j < COLUMNS; j++) c[row * n + first + j] = sums[j];
}
