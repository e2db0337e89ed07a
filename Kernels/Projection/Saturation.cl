// Floats of counts, or NaN from SATURATION on. Photon counters mark their gaps with the largest uint, which is 2^32
// once it has become a float.
#define UNSATURATED(counts) ((counts) >= SATURATION || (counts) == 0x1p32f ? NAN : (counts))
