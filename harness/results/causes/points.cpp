// Written by tests/causes/fit_points.cpp.
#include "harness/results/causes/kinship.hpp"

namespace svmcheck::causes {

// clang-format off
const Points fitted_points{
    .between_groups = {{{
        {-4.520, -1.958,  1.257,  0.438,  1.755},  // any two
        {-0.069, -0.566,  0.049, -0.109, -0.225},  // few passing cases
        { 0.290, -0.138,  0.897,  0.244, -0.030},  // wide is one seed
        {-1.618,  0.196, -0.418,  1.112, -0.514},  // wide is established
        { 0.019,  0.211,  0.154,  0.008, -0.198},  // scenarios of the wide
        {-1.633,  0.210,  0.299, -0.721,  0.504},  // narrow is established
        {-0.311,  0.232, -0.250,  0.228, -0.009},  // scenarios of the narrow
        { 0.176, -0.247, -0.397, -0.135,  0.051},  // cases of the narrow
        {-0.050,  0.144, -0.025,  0.235, -0.070},  // narrow fails rarely
        { 0.614,  0.180,  0.330,  0.053, -0.689},  // narrow does much
        { 0.451, -0.834, -0.465,  0.229, -1.112},  // does as the wide
        { 0.953, -0.314, -1.118,  0.787,  0.819},  // does as the narrow
        { 0.241,  0.085, -0.429, -0.649, -1.445},  // cosine
        { 0.164,  0.004, -0.029,  0.150, -0.064},  // rarest shared
        {-0.287,  0.264,  0.291, -0.044,  0.117},  // rarest missed
        {-0.072,  0.011, -0.062, -0.096,  0.176},  // rarest foreign
        { 2.188, -2.363, -3.326,  3.480,  2.194},  // known names
        { 0.732, -0.110, -0.085,  0.078, -0.149},  // contrast
        { 2.032, -0.705,  0.314,  0.365, -0.522},  // share that fails
        {-0.192,  0.006,  0.093, -0.047, -0.070},  // more passing alike
        {-0.687, -0.555, -1.874, -0.215, -1.026},  // same scenario
        {-0.210,  0.881,  0.500, -0.911,  0.005},  // same suite
        {-0.095,  0.741,  0.705, -0.188,  0.260},  // no kind in common
        { 1.178,  0.376,  1.021, -1.879, -0.111},  // both have trails
        { 0.253,  0.160, -1.142,  0.030, -1.213},  // trail does as the wide
        { 1.134, -0.351, -0.536,  0.589, -0.040},  // trail does as the wide's
        { 0.765, -0.121, -0.060,  0.577, -0.994},  // cosine of trails
        { 0.007,  0.229,  0.047, -0.064, -0.051},  // rarest shared on trails
        { 0.146, -0.068, -0.074, -0.050,  0.198},  // rarest missed on trails
        { 0.082, -0.018,  0.372,  0.015, -0.218},  // narrow has an odd trail
        { 0.280, -0.215,  0.225, -0.611,  0.055},  // both were probed
        { 2.139, -0.180,  0.759,  0.206,  1.379},  // probes mend both
        {-1.681,  3.587,  1.240,  0.143, -0.264},  // a probe mends one
        { 1.163,  1.144,  0.543, -0.349,  1.219},  // clFinish mends both
        {-1.684,  2.926, -1.543, -1.350,  0.077},  // clFinish mends one
        { 1.677, -0.523, -0.877,  0.209,  0.993},  // repeating mends both
        {-0.840,  0.652,  0.243, -0.948,  2.501},  // repeating mends one
        { 0.177, -0.191, -0.398, -0.351, -0.579},  // same call
        {-0.723, -1.761, -1.874,  1.278,  1.952},  // same call, no command
        { 0.774, -0.094, -0.064,  0.304, -0.394},  // same action
        { 0.510,  0.864,  0.199, -0.232, -0.564},  // blames what is usual
        { 0.769, -0.117, -0.987,  1.544, -0.637},  // same harm
        { 0.287,  0.046,  0.137,  0.012, -0.656},  // same symptom
        { 1.410, -0.733, -0.945,  0.140,  0.340},  // both wrong data
        {-0.041,  1.558, -0.363, -0.001, -0.802},  // both wrong data or order
        { 1.311, -3.678,  0.017, -1.681, -1.134},  // crash beside wrong data
        { 2.287, -0.645,  0.109, -0.690, -0.337},  // same wording
        { 1.237, -0.629, -1.642, -0.127,  0.532},  // same state of bytes
        {-2.913, -1.460, -0.413, -1.586, -0.367},  // other refusal
        {-1.359, -0.713, -1.229,  2.367,  2.325},  // established apart
    }}, {-1.004, -1.115,  1.447,  1.254}},
    .for_long_program = {{{
        { 3.262, -0.667,  1.004, -0.447,  0.412},  // any two
        {-0.674,  0.169,  0.143, -0.053,  0.274},  // few passing cases
        {-1.067,  0.661,  0.688, -0.342,  0.553},  // wide is one seed
        {-0.950,  0.134,  0.289, -0.263,  0.299},  // wide is established
        { 0.220,  0.175,  0.124, -0.161,  0.005},  // scenarios of the wide
        { 0.000, -0.000,  0.000, -0.000,  0.000},  // narrow is established
        { 0.000,  0.000,  0.000, -0.000, -0.000},  // scenarios of the narrow
        { 0.000,  0.000,  0.000,  0.000,  0.000},  // cases of the narrow
        {-0.519,  0.023,  0.113, -0.100,  0.030},  // narrow fails rarely
        {-1.746,  0.418,  0.074, -0.253,  0.200},  // narrow does much
        { 0.809, -0.570, -0.567,  0.284, -0.266},  // does as the wide
        { 1.000,  1.805, -0.623,  0.158, -0.069},  // does as the narrow
        { 1.004,  0.999, -0.344, -0.623,  0.344},  // cosine
        { 0.281, -0.007, -0.022,  0.007,  0.050},  // rarest shared
        {-0.404, -0.034,  0.108, -0.023, -0.093},  // rarest missed
        {-0.232,  0.016, -0.064,  0.075, -0.065},  // rarest foreign
        { 0.707,  0.142, -0.852,  0.592, -0.561},  // known names
        { 0.197,  0.115,  0.045,  0.017, -0.038},  // contrast
        { 1.340,  0.983,  0.184, -0.858,  0.355},  // share that fails
        {-0.055, -0.058,  0.009, -0.013,  0.013},  // more passing alike
        { 0.682,  0.273, -0.036, -0.137,  0.023},  // same scenario
        { 0.420,  0.651, -0.315, -0.088, -0.048},  // same suite
        {-0.543,  0.088, -0.001, -0.011, -0.240},  // no kind in common
        { 0.712, -0.069, -0.105,  0.320, -0.260},  // both have trails
        { 1.071,  0.142, -0.402, -0.315,  0.322},  // trail does as the wide
        { 1.486,  0.230, -0.389, -0.124,  0.122},  // trail does as the wide's
        { 1.498,  1.007,  0.091, -0.737,  0.396},  // cosine of trails
        { 0.149,  0.042, -0.032,  0.015,  0.059},  // rarest shared on trails
        {-0.303,  0.018,  0.104,  0.002,  0.002},  // rarest missed on trails
        { 0.183, -0.021, -0.066,  0.054,  0.016},  // narrow has an odd trail
        {-1.862,  0.018,  0.279, -0.223,  0.335},  // both were probed
        { 2.027, -0.239, -0.224,  0.032, -0.042},  // probes mend both
        {-0.502, -0.003, -0.662,  0.337,  0.369},  // a probe mends one
        {-2.815,  0.177,  0.026, -0.562,  0.550},  // clFinish mends both
        {-2.384,  0.219,  0.105, -0.274,  0.385},  // clFinish mends one
        {-1.215,  0.122,  0.191, -0.189,  0.205},  // repeating mends both
        {-2.147,  0.282,  0.306, -0.311,  0.071},  // repeating mends one
        { 0.602, -0.204, -0.319, -0.106, -0.254},  // same call
        { 0.622,  0.148, -0.545, -0.027,  0.494},  // same call, no command
        { 0.165,  0.075, -0.018, -0.070, -0.226},  // same action
        { 0.628, -0.244, -0.178, -0.099,  0.046},  // blames what is usual
        { 3.022, -0.430, -0.704,  0.380, -0.383},  // same harm
        { 0.606, -0.100, -0.198,  0.033, -0.109},  // same symptom
        { 1.163, -0.291, -0.368,  0.258, -0.338},  // both wrong data
        {-0.682, -0.537,  0.073,  0.527, -0.412},  // both wrong data or order
        { 0.435, -0.649, -0.274,  0.350, -0.100},  // crash beside wrong data
        { 0.740,  0.319, -0.169, -0.552,  0.514},  // same wording
        { 2.245, -0.624, -0.233,  0.148, -0.289},  // same state of bytes
        {-2.413,  0.522,  0.666, -0.323,  0.145},  // other refusal
        {-0.000,  0.000, -0.000, -0.000,  0.000},  // established apart
    }}, {-0.849, -0.768,  0.660, -0.566}},
};
// clang-format on

}  // namespace svmcheck::causes
