// Written by tests/causes/fit_points.cpp.
#include "harness/results/causes/kinship.hpp"

namespace svmcheck::causes {

// clang-format off
const Points fitted_points{
    .between_groups = {{{
        {-4.606,  0.297,  1.437,  2.150,  1.679},  // any two
        {-0.142, -0.244, -0.032, -0.138, -0.103},  // few passing cases
        { 0.199, -0.209,  0.728,  0.128,  0.031},  // wide is one seed
        {-1.365,  1.749, -0.440,  0.925,  0.444},  // wide is established
        { 0.031,  0.341,  0.164, -0.027,  0.035},  // scenarios of the wide
        {-1.040,  1.608,  0.053, -0.934, -0.881},  // narrow is established
        {-0.111,  0.404, -0.402,  0.126, -0.114},  // scenarios of the narrow
        { 0.178, -0.414, -0.400, -0.175, -0.337},  // cases of the narrow
        {-0.103,  0.120, -0.029,  0.060,  0.107},  // narrow fails rarely
        { 0.522, -0.174,  0.371,  0.060, -1.023},  // narrow does much
        { 0.235, -0.196, -0.338,  0.953, -0.699},  // does as the wide
        { 1.141, -0.227, -1.717, -0.202,  1.324},  // does as the narrow
        { 0.242,  1.018, -0.477, -0.275, -1.098},  // cosine
        { 0.142,  0.018,  0.008,  0.265, -0.038},  // rarest shared
        {-0.262,  0.107,  0.294, -0.346,  0.001},  // rarest missed
        {-0.023,  0.003, -0.093, -0.126,  0.022},  // rarest foreign
        { 2.620, -2.562, -3.301,  3.371,  0.951},  // known names
        { 0.626, -0.153, -0.069,  0.339, -0.071},  // contrast
        { 2.165, -1.355,  0.243,  0.387, -1.682},  // share that fails
        {-0.210,  0.135,  0.092, -0.064,  0.104},  // more passing alike
        {-0.503,  0.549, -1.506, -0.606, -1.333},  // same scenario
        { 0.131,  1.077,  0.362, -1.056, -0.854},  // same suite
        {-0.273, -0.087,  0.708,  0.215, -0.831},  // no kind in common
        { 1.240, -0.738,  1.154, -2.875, -0.471},  // both have trails
        { 0.199,  0.254, -0.701,  0.320,  0.975},  // trail does as the wide
        { 1.156, -0.916, -0.729,  0.492,  0.443},  // trail does as the wide's
        { 0.811, -0.073, -0.134,  0.791, -1.133},  // cosine of trails
        { 0.012,  0.191,  0.049, -0.143, -0.123},  // rarest shared on trails
        { 0.262, -0.084, -0.008,  0.154, -0.050},  // rarest missed on trails
        { 0.055, -0.063,  0.311, -0.108, -0.333},  // narrow has an odd trail
        { 0.265, -0.243,  0.295, -0.540, -0.064},  // both were probed
        { 2.279, -0.047,  0.965, -0.141,  1.703},  // probes mend both
        {-1.502,  2.580,  0.718, -1.250,  0.386},  // a probe mends one
        { 0.638, -0.109, -0.426,  0.373, -0.806},  // clFinish mends both
        {-2.108,  2.904, -1.048, -2.052,  0.759},  // clFinish mends one
        { 2.246, -0.493, -0.139,  0.481, -0.319},  // repeating mends both
        {-0.905, -0.042,  1.801,  0.141,  0.256},  // repeating mends one
        { 0.166,  0.322, -0.421, -0.336, -0.152},  // same call
        {-0.223, -1.106, -1.584,  1.902,  0.731},  // same call, no command
        { 0.735, -0.134, -0.057,  0.750, -0.707},  // same action
        { 0.232,  0.355,  0.483, -0.442,  0.220},  // blames what is usual
        { 0.627, -0.447, -1.277,  1.275,  0.551},  // same harm
        { 0.230, -0.112,  0.234,  0.141, -1.476},  // same symptom
        { 1.514, -0.674, -1.004,  0.216,  0.480},  // both wrong data
        {-0.087,  0.421, -0.304, -0.541, -0.268},  // both wrong data or order
        { 1.250,  1.971, -0.285,  0.640, -1.807},  // crash beside wrong data
        { 2.197, -1.106, -0.080, -0.913,  0.062},  // same wording
        { 1.250, -0.713, -1.534,  0.205, -0.061},  // same state of bytes
        {-2.743,  3.408, -0.858, -2.335,  1.144},  // other refusal
        {-1.547,  0.322, -0.961,  3.255,  1.703},  // established apart
    }}, {-1.132, -1.158,  1.525,  1.259}},
    .for_long_program = {{{
        { 2.355, -0.539,  1.058, -0.592,  0.268},  // any two
        {-0.673,  0.177,  0.137, -0.060,  0.219},  // few passing cases
        {-1.067,  0.660,  0.692, -0.358,  0.544},  // wide is one seed
        {-0.867,  0.145,  0.301, -0.300,  0.313},  // wide is established
        { 0.228,  0.179,  0.131, -0.180,  0.015},  // scenarios of the wide
        { 0.000, -0.000,  0.000, -0.000,  0.000},  // narrow is established
        { 0.000,  0.000,  0.000, -0.000, -0.000},  // scenarios of the narrow
        { 0.000,  0.000,  0.000,  0.000,  0.000},  // cases of the narrow
        {-0.512,  0.025,  0.104, -0.108,  0.022},  // narrow fails rarely
        {-1.776,  0.393,  0.087, -0.222,  0.285},  // narrow does much
        { 0.814, -0.541, -0.573,  0.272, -0.269},  // does as the wide
        { 0.976,  1.741, -0.647,  0.154,  0.015},  // does as the narrow
        { 1.030,  0.952, -0.381, -0.655,  0.463},  // cosine
        { 0.281, -0.007, -0.024,  0.009,  0.053},  // rarest shared
        {-0.406, -0.033,  0.124, -0.018, -0.087},  // rarest missed
        {-0.227,  0.014, -0.062,  0.079, -0.068},  // rarest foreign
        { 0.713,  0.154, -0.841,  0.588, -0.532},  // known names
        { 0.191,  0.114,  0.047,  0.013, -0.055},  // contrast
        { 1.452,  0.988,  0.101, -0.949,  0.378},  // share that fails
        {-0.056, -0.057,  0.009, -0.015,  0.009},  // more passing alike
        { 0.700,  0.275, -0.051, -0.153,  0.074},  // same scenario
        { 0.436,  0.655, -0.315, -0.086,  0.014},  // same suite
        {-0.567,  0.085,  0.004, -0.014, -0.261},  // no kind in common
        { 0.729, -0.071, -0.103,  0.332, -0.251},  // both have trails
        { 1.133,  0.145, -0.464, -0.366,  0.305},  // trail does as the wide
        { 1.526,  0.223, -0.419, -0.149,  0.174},  // trail does as the wide's
        { 1.513,  0.986,  0.063, -0.728,  0.545},  // cosine of trails
        { 0.159,  0.045, -0.031,  0.013,  0.060},  // rarest shared on trails
        {-0.314,  0.013,  0.117, -0.000, -0.007},  // rarest missed on trails
        { 0.183, -0.019, -0.066,  0.055,  0.015},  // narrow has an odd trail
        {-1.884,  0.020,  0.273, -0.237,  0.308},  // both were probed
        { 2.095, -0.232, -0.210,  0.024,  0.044},  // probes mend both
        {-0.520,  0.005, -0.649,  0.383,  0.328},  // a probe mends one
        {-2.860,  0.139,  0.026, -0.534,  0.535},  // clFinish mends both
        {-2.404,  0.205,  0.117, -0.269,  0.366},  // clFinish mends one
        {-1.218,  0.120,  0.180, -0.186,  0.250},  // repeating mends both
        {-2.179,  0.274,  0.306, -0.319,  0.077},  // repeating mends one
        { 0.617, -0.201, -0.306, -0.115, -0.225},  // same call
        { 0.657,  0.145, -0.558, -0.064,  0.433},  // same call, no command
        { 0.177,  0.067, -0.004, -0.071, -0.221},  // same action
        { 0.674, -0.233, -0.191, -0.119,  0.095},  // blames what is usual
        { 3.210, -0.437, -0.748,  0.403, -0.409},  // same harm
        { 0.619, -0.087, -0.221,  0.017, -0.108},  // same symptom
        { 1.167, -0.278, -0.371,  0.258, -0.355},  // both wrong data
        {-0.041, -0.603,  0.030,  0.634, -0.494},  // both wrong data or order
        { 0.487, -0.613, -0.254,  0.330, -0.100},  // crash beside wrong data
        { 0.793,  0.315, -0.194, -0.540,  0.632},  // same wording
        { 2.232, -0.642, -0.224,  0.176, -0.332},  // same state of bytes
        {-2.559,  0.473,  0.801, -0.284,  0.083},  // other refusal
        {-0.000,  0.000, -0.000, -0.000,  0.000},  // established apart
    }}, {-0.825, -0.763,  0.695, -0.602}},
};
// clang-format on

}  // namespace svmcheck::causes
