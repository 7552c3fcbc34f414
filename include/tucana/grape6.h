/* The GRAPE-6 calls: acceleration, jerk and potential with G = 1. In libsapporo, libsapporoG6 and libg6.
 *
 * A source is stored at an address, from 0 up, and has an index, which is any label. A target skips the
 * sources that share its index. Functions return 0, or -1 after a message on standard error; one that returns
 * nothing ends the process instead. `cluster` picks the device in g6_open, and is ignored elsewhere.
 */
#ifndef TUCANA_GRAPE6_H
#define TUCANA_GRAPE6_H

#ifdef __cplusplus
extern "C" {
#endif

int g6_open(int cluster);
/* Opens the `count` devices of the list; all if count is 0, and any -count if it is negative. */
int g6_open_special(int count, const int* list);
/* Forgets the sources. */
int g6_close(int cluster);
/* The most targets of one call. Valid before g6_open. */
int g6_npipes(void);
/* The most sources. */
int g6_get_nj_max(void);
/* In libsapporo only. */
int get_device_count(void);

/* The time to which all sources are predicted. */
int g6_set_ti(int cluster, double time);
/* k18 is the snap / 18, j6 the jerk / 6 and a2 the acceleration / 2. `step` is not used. */
int g6_set_j_particle(int cluster, int address, int index, double time, double step, double mass,
                      const double k18[3], const double j6[3], const double a2[3], const double v[3],
                      const double x[3]);

/* Starts the sum over addresses 0 to nj - 1 for ni targets. The three "old" arrays are never read. eps2 is
 * the squared softening, and h2 the squared radius of each target's neighbour list. */
void g6calc_firsthalf(int cluster, int nj, int ni, const int index[], double x[][3], double v[][3],
                      double a_old[][3], double j6_old[][3], const double phi_old[], double eps2,
                      const double h2[]);
/* Waits for it. The potential is negative. After a failure the results are NaN. */
int g6calc_lasthalf(int cluster, int nj, int ni, const int index[], double x[][3], double v[][3], double eps2,
                    const double h2[], double acceleration[][3], double jerk[][3], double potential[]);
/* Also gives the index of each target's nearest source, or -1. */
int g6calc_lasthalf2(int cluster, int nj, int ni, const int index[], double x[][3], double v[][3],
                     double eps2, const double h2[], double acceleration[][3], double jerk[][3],
                     double potential[], int nearest[]);

/* Finds the neighbours of the last call's targets. Returns 1 if some list was too long to keep. */
int g6_read_neighbour_list(int cluster);
int g6_read_neighbour_list_old(int cluster);
/* Writes up to `room` indices, in ascending order, and the full count. Returns 1 if the count is `room` or
 * more, or if the list was not kept. */
int g6_get_neighbour_list(int cluster, int target, int room, int* count, int list[]);

/* One source as it was stored, with unscaled derivatives, and as it is predicted. eps2 is set to 0. */
void get_j_part_data(int address, int nj, double x[3], double v[3], double acceleration[3], double jerk[3],
                     double predicted_x[3], double predicted_v[3], double* mass, double* eps2, int* index);

/* These have no effect. */
int g6_set_tunit(int unit);
int g6_set_xunit(int unit);
int g6_initialize_jp_buffer(int cluster, int size);
int g6_flush_jp_buffer(int cluster);
int g6_reset(int cluster);
int g6_reset_fofpga(int cluster);

/* The Fortran forms. */
int g6_open_(const int* cluster);
int g6_close_(const int* cluster);
int g6_npipes_(void);
int g6_get_nj_max_(void);
int g6_set_ti_(const int* cluster, const double* time);
int g6_set_j_particle_(const int* cluster, const int* address, const int* index, const double* time,
                       const double* step, const double* mass, const double k18[3], const double j6[3],
                       const double a2[3], const double v[3], const double x[3]);
void g6calc_firsthalf_(const int* cluster, const int* nj, const int* ni, const int index[], double x[][3],
                       double v[][3], double a_old[][3], double j6_old[][3], const double phi_old[],
                       const double* eps2, const double h2[]);
int g6calc_lasthalf_(const int* cluster, const int* nj, const int* ni, const int index[], double x[][3],
                     double v[][3], const double* eps2, const double h2[], double acceleration[][3],
                     double jerk[][3], double potential[]);
int g6calc_lasthalf2_(const int* cluster, const int* nj, const int* ni, const int index[], double x[][3],
                      double v[][3], const double* eps2, const double h2[], double acceleration[][3],
                      double jerk[][3], double potential[], int nearest[]);
int g6_read_neighbour_list_(const int* cluster);
int g6_read_neighbour_list_old_(const int* cluster);
int g6_get_neighbour_list_(const int* cluster, const int* target, const int* room, int* count, int list[]);
int g6_set_tunit_(const void* unit);
int g6_set_xunit_(const void* unit);
int g6_initialize_jp_buffer_(const int* cluster, const int* size);
int g6_flush_jp_buffer_(const int* cluster);
int g6_reset_(const int* cluster);
int g6_reset_fofpga_(const int* cluster);

#ifdef __cplusplus
}
#endif

#endif
