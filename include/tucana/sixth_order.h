/* The sixth-order calls of MI6: acceleration, jerk, snap and potential with G = 1, in double precision. In
 * libsapporo and libsapporo6th. Derivatives are unscaled. A failure is told on standard error, and ends the
 * process.
 */
#ifndef TUCANA_SIXTH_ORDER_H
#define TUCANA_SIXTH_ORDER_H

#ifdef __cplusplus
extern "C" {
#endif

void initialize(void);
/* Opens the `count` devices of the list; all if count is 0, and any -count if it is negative. */
void initialize_special(int count, const int* list);

/* Stores a source, which counts as it is given until the next predict_all. Its eps2 is only kept. */
void set_j_particle(int address, const double x[3], const double v[3], const double acceleration[3],
                    const double jerk[3], const double snap[3], const double crackle[3], double mass,
                    double time, int id, double eps2);
void predict_all(double time, int nj);
/* Makes every source count as it was stored. */
void no_predict_all(double time, int nj);
/* One source as it is predicted. */
void pick_up_predictor_2(int address, int* id, double* mass, double* eps2, double x[3], double v[3],
                         double acceleration[3]);

/* The sum over addresses 0 to nj - 1, for any number of targets, each with its own squared softening. A
 * target skips the sources that share its ID. `mass` is not used, and the crackle is set to 0. `nearest` is
 * an ID, or -1; nearest_r2 includes the softening. As MI6 expects, the potential is positive unless the ID is
 * negative; with TUCANA_SIXTH_ORDER_POTENTIAL=negative in the environment it is always negative. */
void calc_force_on_predictors(int ni, int nj, const int id[], double x[][3], double v[][3],
                              double acceleration[][3], const double mass[], const double eps2[],
                              double new_acceleration[][3], double new_jerk[][3], double new_snap[][3],
                              double new_crackle[][3], double potential[], int nearest[],
                              double nearest_r2[]);

#ifdef __cplusplus
}
#endif

#endif
