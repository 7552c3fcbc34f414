/* A C caller of GRAPE-6. Like ph4, it defines some of the C forms itself, as wrappers of the Fortran forms.
 */
#include <math.h>
#include <stdio.h>
#include <tucana/grape6.h>

int g6_open(int cluster) { return g6_open_(&cluster); }
int g6_npipes(void) { return g6_npipes_(); }
int g6_set_ti(int cluster, double time) { return g6_set_ti_(&cluster, &time); }

static int failures;

static void expect(const char* what, double value, double wanted) {
  if (fabs(value - wanted) <= 1e-6 * fabs(wanted)) return;
  printf("%s is %.9g, not %.9g\n", what, value, wanted);
  ++failures;
}

int main(void) {
  /* The Sun, Venus and the Earth in a row, with no softening. */
  const double mass[3] = {1, 2.45e-6, 3e-6}, zero[3] = {0}, h2[3] = {0};
  const int index[3] = {0, 1, 2};
  double x[3][3] = {{0}, {0.723}, {1}}, v[3][3] = {{0}, {0}, {0, 1}};
  double a[3][3], jerk[3][3], potential[3];
  int nearest[3];

  expect("a positive number of pipes", g6_npipes() > 0, 1);
  expect("the status of g6_open", g6_open(0), 0);
  for (int j = 0; j < 3; ++j) g6_set_j_particle(0, j, index[j], 0, 0, mass[j], zero, zero, zero, v[j], x[j]);
  g6_set_ti(0, 0);
  g6calc_firsthalf(0, 3, 3, index, x, v, a, jerk, potential, 0, h2);
  expect("the status of the call", g6calc_lasthalf2(0, 3, 3, index, x, v, 0, h2, a, jerk, potential, nearest),
         0);

  expect("the Earth's acceleration", a[2][0], -1.0000319);
  expect("the Earth's jerk", jerk[2][1], -1 - 2.45e-6 / pow(0.277, 3));
  expect("the Earth's potential", potential[2], -1.0000088);
  expect("the Earth's nearest neighbour", nearest[2], 1);
  expect("the Sun's potential", potential[0], -2.45e-6 / 0.723 - 3e-6);
  expect("the status of g6_close", g6_close(0), 0);
  return failures != 0;
}
