// What Joseph's projector and its adjoint share. A ray takes a bilinear sample in each plane of voxels across the axis
// s that it runs most nearly along. Within a plane, p is the axis that moves most with the detector's rows. FLAT is a
// volume of one slice in the plane of one row, where p moves with the columns and q stays put.
#include "Gather.cl"

// The volume in the order (s, q, p), with two zeros on each side of p, and of q unless it is FLAT.
#define PAD 2
#define PAD_Q (FLAT ? 0 : PAD)

typedef struct
{
  // Each is x + y * u + z * v, for a pixel counted from the detector's middle. Over `divisor` they give where the ray
  // crosses the middle plane, and how far it moves from plane to plane.
  float4 p;
  float4 q;
  float4 slopeP;
  float4 slopeQ;
  // Its w is the view's index.
  float4 divisor;
  // The matrix from (p, q, s, 1) to such a pixel.
  float4 toU;
  float4 toV;
  float4 toDepth;
} View;

typedef struct
{
  floatN p;
  floatN q;
  floatN slopeP;
  floatN slopeQ;
} Ray;

Ray get_ray(global const View * view, floatN u, floatN v)
{
#define AT_PIXEL(terms) (view->terms.x + view->terms.y * u + view->terms.z * v)
  const floatN scale = 1.0f / AT_PIXEL(divisor);
  const Ray ray = { AT_PIXEL(p) * scale, AT_PIXEL(q) * scale, AT_PIXEL(slopeP) * scale, AT_PIXEL(slopeQ) * scale };
  return ray;
}

// A ray's length from plane to plane. `spacing` is in the order (p, q, s).
floatN get_step_length(Ray ray, float4 spacing)
{
  const floatN alongP = ray.slopeP * spacing.x, alongQ = ray.slopeQ * spacing.y;
  return sqrt(alongP * alongP + alongQ * alongQ + spacing.z * spacing.z);
}

int2 get_padded(int4 size)
{
  return size.xy + (int2)(2 * PAD, 2 * PAD_Q);
}

// Copies a volume, whose steps along p, q and s are `strides`, into its planes, or with `isBack` adds those to it.
kernel void reorder(global float * volume, int4 size, long4 strides, global float * planes, int isBack)
{
  const int2 padded = get_padded(size);
  const int p = get_global_id(0) - PAD, q = get_global_id(1) - PAD_Q, s = get_global_id(2);
  if (p + PAD >= padded.x || q + PAD_Q >= padded.y || s >= size.z)
    return;
  const bool isInside = p >= 0 && p < size.x && q >= 0 && q < size.y;
  const long inVolume = p * strides.x + q * strides.y + s * strides.z;
  const long inPlanes = ((long)s * padded.y + q + PAD_Q) * padded.x + p + PAD;
  if (!isBack)
    planes[inPlanes] = isInside ? volume[inVolume] : 0.0f;
  else if (isInside)
    volume[inVolume] += planes[inPlanes];
}
