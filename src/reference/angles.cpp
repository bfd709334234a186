#include "reference/angles.h"

#include <cmath>
#include <numbers>

namespace kibble {
namespace {

double ten_decimals(double x) { return std::floor(x * 1e10 + 0.5) / 1e10; }

}  // namespace

double to_degrees(double radians) { return radians * 180 / std::numbers::pi; }

double sin_degrees(double angle) { return ten_decimals(std::sin(std::numbers::pi * angle / 180)); }
double cos_degrees(double angle) { return ten_decimals(std::cos(std::numbers::pi * angle / 180)); }

}  // namespace kibble
