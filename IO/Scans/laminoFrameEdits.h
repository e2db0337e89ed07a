// Readers that change what another one reads.
#pragma once

#include "laminoFrameReader.h"
#include "laminoScanOptions.h"

namespace lamino
{

/** The frames with their flips undone. Null stays null. */
FrameReader::Pointer OpenMirroredFrames(const FrameReader::Pointer & stored, Flips flips);

/** Reads as float are NaN wherever the one frame of `mask` marks a fault, as NXdetector's pixel_mask does. */
FrameReader::Pointer OpenMaskedFrames(const FrameReader::Pointer & stored, const FrameReader::Pointer & mask);

} // namespace lamino
