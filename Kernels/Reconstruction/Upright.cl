// An UPRIGHT column of sums stays on one column of the image that it samples, and moves down it by ROW_STEP rows per
// sum. The rows that each sum can touch are then known to the compiler, and stay in registers.

// Sum k lies PHASE(k) plus the column's own fraction below row ROW_OF(k), so between that row and the next two.
#define ROW_OF(k) ((int)((float)(k) * ROW_STEP))
#define PHASE(k) ((float)(k) * ROW_STEP - (float)ROW_OF(k))
