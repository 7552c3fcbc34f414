#pragma once

#include <cmath>
#include <numbers>
#include <utility>

namespace tucana {

struct QuadratureNode {
  double place, weight;
};

/// Node k of the Gauss-Legendre rule with n nodes from 0 to 1, by Newton's method.
inline QuadratureNode gauss_legendre(int k, int n) {
  double x = std::cos(std::numbers::pi * (k + 0.75) / (n + 0.5)), slope = 0;
  for (int round = 0; round < 6; ++round) {
    double P = x, below = 1;
    for (int l = 2; l <= n; ++l) below = std::exchange(P, ((2 * l - 1) * x * P - (l - 1) * below) / l);
    slope = n * (x * P - below) / (x * x - 1);
    x -= P / slope;
  }
  return {(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)};
}

}  // namespace tucana
