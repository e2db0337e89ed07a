// The steps of projection matching, on stacks of `size` columns, rows and views.

// Each view has six weights, and then the offset of the first one's pixel along `axis`.
kernel void shift_along(
  global const float * views, int4 size, int axis, global const float * taps, global float * moved)
{
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y)
    return;
  taps += 7 * get_global_id(2);
  const size_t pixel = (get_global_id(2) * size.y + y) * size.x + x;
  const int own = axis == 0 ? x : y, last = (axis == 0 ? size.x : size.y) - 1, stride = axis == 0 ? 1 : size.x;
  global const float * line = views + pixel - own * stride;
  const int first = own + (int)taps[6];
  float sum = 0.0f;
#pragma unroll
  for (int tap = 0; tap < 6; ++tap)
    sum += taps[tap] * line[clamp(first + tap, 0, last) * stride];
  moved[pixel] = sum;
}

// 1 within the widest cylinder about z, and 0 outside.
kernel void fill_cylinder(global float * volume, int4 size)
{
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y)
    return;
  const float radius = 0.5f * (float)size.x, across = (float)x + 0.5f - radius, along = (float)y + 0.5f - radius;
  volume[(get_global_id(2) * size.y + y) * size.x + x] =
    across * across + along * along < radius * radius ? 1.0f : 0.0f;
}

kernel void shrink(global float * volume, ulong count, float threshold)
{
  const size_t voxel = get_global_id(0);
  if (voxel < count)
    volume[voxel] = copysign(fmax(fabs(volume[voxel]) - threshold, 0.0f), volume[voxel]);
}

float rise(float share)
{
  share = fmin(fmax(share, 0.0f), 1.0f);
  return share * share * (3.0f - 2.0f * share);
}

// From 0 near the edges of both the model's view and the measured one, which the filters bend, to 1.
float taper(int index, int length, float shift, float margin)
{
  const float inside = fmin((float)index + fmin(shift, 0.0f), (float)(length - 1 - index) - fmax(shift, 0.0f));
  return margin > 0.0f ? rise((inside - 1.5f) / margin) : 1.0f;
}

// `view` is the shift, whether the view shapes the model, and whether it is matched. `length` is that of the ray
// through the model, as a share of the longest. What a short ray crosses is mostly not modelled.
float get_weight(int x, int y, int4 size, float4 view, float2 margin, float length)
{
  return taper(x, size.x, view.x, margin.x) * taper(y, size.y, view.y, margin.y) *
         rise((length - 0.6f) * (1.0f / 0.35f));
}

kernel void weigh_residual(global const float * data,
                           global const float * model,
                           global const float * lengths,
                           int4 size,
                           global const float4 * views,
                           float2 margin,
                           global float * residual)
{
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= size.x || y >= size.y)
    return;
  const size_t pixel = (get_global_id(2) * size.y + y) * size.x + x;
  const float4 view = views[get_global_id(2)];
  residual[pixel] = view.z * get_weight(x, y, size, view, margin, lengths[pixel]) * (data[pixel] - model[pixel]);
}

float get_slope(global const float * pixel, int stride)
{
  return (8.0f * (pixel[stride] - pixel[-stride]) - (pixel[2 * stride] - pixel[-2 * stride])) * (1.0f / 12.0f);
}

// For each column of each view, the weighted products of the model's slopes u and v, the residual r and the model's
// next change q: uu, uv, vv, ur, vr, uq, vq, rq, qq.
#define PRODUCTS 9
kernel void sum_products(global const float * data,
                         global const float * model,
                         global const float * change,
                         global const float * lengths,
                         int4 size,
                         global const float4 * views,
                         float2 margin,
                         global float * sums)
{
  const int x = get_global_id(0);
  if (x >= size.x)
    return;
  const float4 view = views[get_global_id(1)];
  float8 sum = 0.0f;
  float squares = 0.0f;
  for (int y = 0; y < size.y; ++y)
  {
    const size_t pixel = (get_global_id(1) * size.y + y) * size.x + x;
    // The taper leaves no weight within two pixels of an edge.
    const float weight = view.w * get_weight(x, y, size, view, margin, lengths[pixel]);
    if (!(weight > 0.0f))
      continue;
    const float u = get_slope(model + pixel, 1), v = margin.y > 0.0f ? get_slope(model + pixel, size.x) : 0.0f;
    const float r = data[pixel] - model[pixel], q = change[pixel];
    sum += weight * (float8)(u, u, v, u, v, u, v, r) * (float8)(u, v, v, r, r, q, q, q);
    squares += weight * q * q;
  }
  sums += (get_global_id(1) * size.x + x) * PRODUCTS;
  vstore8(sum, 0, sums);
  sums[8] = squares;
}

// Adds those up over each of `bands` bands of columns.
kernel void sum_bands(global const float * columns, int width, int bands, global float * sums)
{
  const int product = get_global_id(0) % PRODUCTS, band = get_global_id(0) / PRODUCTS;
  if (band >= bands)
    return;
  float sum = 0.0f;
  for (int x = band * width / bands; x < (band + 1) * width / bands; ++x)
    sum += columns[(get_global_id(1) * width + x) * PRODUCTS + product];
  sums[get_global_id(1) * bands * PRODUCTS + get_global_id(0)] = sum;
}
