// Written by tests/causes/fit_points.cpp.
#include "harness/results/causes/kinship.hpp"

namespace svmcheck::causes {

// clang-format off
const Points fitted_points{{
    {-2.70, -1.80},  // any two
    {-0.55,  0.00},  // few passing cases
    {-0.10, -0.20},  // cases of the wide
    { 3.40,  5.75},  // does as the wide
    { 3.20, 11.05},  // does as the narrow
    { 7.10,  0.75},  // known names
    { 0.30,  0.05},  // contrast
    { 1.90,  1.20},  // share that fails
    {-0.15, -0.35},  // rare conduct
    {-0.55, -0.50},  // more passing alike
    {-1.40,  0.35},  // same scenario
    {-0.95,  0.55},  // same suite
    {-1.20,  0.15},  // no kind in common
    { 0.55,  2.25},  // same call
    { 1.80,  0.05},  // same call, no command
    {-0.25,  1.15},  // blames what is usual
    { 1.20,  1.00},  // same harm
    { 1.50, -1.50},  // both wrong data or order
    { 1.30,  0.35},  // same wording
    { 0.90,  2.55},  // same state of bytes
    {-3.30, -2.10},  // other refusal
    {-2.60,  0.00},  // established apart
    { 0.00,  1.30},  // same symptom
    { 0.00,  1.35},  // both wrong data
    { 0.00,  0.45},  // crash beside wrong data
    { 0.00, -1.10},  // wide is established
    { 0.00,  0.85},  // scenarios of the wide
    { 0.00,  0.00},  // scenarios of the narrow
    { 0.00, -0.40},  // wide fails rarely
    { 0.00,  0.75},  // narrow fails rarely
    { 0.00, -0.05},  // wide does much
    { 0.00, -0.80},  // narrow does much
    { 0.00,  0.25},  // long programs do as the wide
}};
// clang-format on

}  // namespace svmcheck::causes
