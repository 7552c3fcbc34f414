/* The GRAPE-5 calls: acceleration and potential with G = 1. In libsapporo and libsapporoG5.
 *
 * The potential is positive, and no source is skipped: one on top of a target adds m / eps to it, or nothing
 * if eps is 0. A failure is told on standard error, and ends the process unless the function has a status.
 *
 * The MC forms name a context: sources, targets and results of its own, made on first use. Threads may call
 * at the same time. The plain forms use context 0, but the plain softening setters and g5_close apply to all.
 * Every function also has a Fortran form, with its scalars by pointer: the name plus "_", with "MC" or "mc".
 */
#ifndef TUCANA_GRAPE5_H
#define TUCANA_GRAPE5_H

#ifdef __cplusplus
extern "C" {
#endif

void g5_open(void);
void g5_openMC(int context);
/* Opens the `count` devices of the list; all if count is 0, and any -count if it is negative. Returns 0, or
 * -1 on failure. */
int g5_open_special(int count, const int* list);
/* Forgets the sources. */
void g5_close(void);
void g5_closeMC(int context);

/* The most targets of g5_set_xi. */
int g5_get_number_of_pipelines(void);
int g5_get_number_of_pipelinesMC(int context);
/* The most sources. */
int g5_get_jmemsize(void);
int g5_get_jmemsizeMC(int context);
/* Both are 1. */
int g5_get_number_of_real_pipelines(void);
int g5_get_pcibus_freq(void);

/* The softening is 0 until it is set. */
void g5_set_eps_to_all(double eps);
void g5_set_eps_to_allMC(int context, double eps);
void g5_set_eps2_to_all(double eps2);
void g5_set_eps2_to_allMC(int context, double eps2);

/* Sums run over addresses 0 to nj - 1. */
void g5_set_n(int nj);
void g5_set_nMC(int context, int nj);
/* Stores elements `first` to `first` + count - 1 of the arrays, at those addresses. */
void g5_set_xmj(int first, int count, double x[][3], const double mass[]);
void g5_set_xmjMC(int context, int first, int count, double x[][3], const double mass[]);
void g5_set_jp(int first, int count, const double mass[], double x[][3]);
void g5_set_jpMC(int context, int first, int count, const double mass[], double x[][3]);

/* One call in three steps: the targets, with or without a squared softening each; the start; the results. */
void g5_set_xi(int ni, double x[][3]);
void g5_set_xiMC(int context, int ni, double x[][3]);
void g5_set_xei(int ni, double x[][3], const double eps2[]);
void g5_set_xeiMC(int context, int ni, double x[][3], const double eps2[]);
void g5_run(void);
void g5_runMC(int context);
void g5_get_force(int ni, double acceleration[][3], double potential[]);
void g5_get_forceMC(int context, int ni, double acceleration[][3], double potential[]);

/* All three steps, for any number of targets. */
void g5_calculate_force_on_x(double x[][3], double acceleration[][3], double potential[], int ni);
void g5_calculate_force_on_xMC(int context, double x[][3], double acceleration[][3], double potential[],
                               int ni);
void g5_calculate_force_on_xe(double x[][3], const double eps2[], double acceleration[][3],
                              double potential[], int ni);
void g5_calculate_force_on_xeMC(int context, double x[][3], const double eps2[], double acceleration[][3],
                                double potential[], int ni);

/* No effect. */
void g5_set_range(double x_min, double x_max, double least_mass);
void g5_set_rangeMC(int context, double x_min, double x_max, double least_mass);

/* Forces have no cutoff: setting its scale gives a warning, and setting a table ends the process. */
typedef double (*g5_cutoff_function)(double);
void g5_set_eta(double eta);
void g5_set_etaMC(int context, double eta);
void g5_set_cutoff_table(g5_cutoff_function force, double force_cut, double force_correction,
                         g5_cutoff_function potential, double potential_cut, double potential_correction);
void g5_set_cutoff_tableMC(int context, g5_cutoff_function force, double force_cut, double force_correction,
                           g5_cutoff_function potential, double potential_cut, double potential_correction);

#ifdef __cplusplus
}
#endif

#endif
