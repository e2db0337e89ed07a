// Where the edges of a cell of voxels fall on the detector, counted from its middle. `shift` moves each ray within its
// pixel.
#include "Rays.cl"

// Neighbouring cells must agree to the bit on the rays between them. Explicit fma() leaves the compiler no choice.
float evaluate(float4 terms, float p, float q, float s)
{
  return fma(terms.x, p, fma(terms.y, q, fma(terms.z, s, terms.w)));
}

// The first column after the point (p, q, s), and the first row after p on column u.
int find_column(global const View * view, float p, float q, float s, float shift)
{
  return (int)ceil(fma(evaluate(view->toU, p, q, s), 1.0f / evaluate(view->toDepth, p, q, s), -shift));
}

int find_row(global const View * view, float p, float u, float s, float shift)
{
  const float4 miss = fma(view->divisor, (float4)(p), -fma(view->slopeP, (float4)(s), view->p));
  return (int)ceil(fma(fma(miss.y, u, miss.x), -1.0f / miss.z, -shift));
}
