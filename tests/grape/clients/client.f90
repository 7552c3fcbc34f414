! A Fortran caller of GRAPE-6 and GRAPE-5, with no interface blocks, as in the codes that use them.
program client
  implicit none
  integer, parameter :: n = 100
  double precision, parameter :: eps2 = 1d-4, time = 0.125d0
  integer, external :: g6_open, g6_close, g6_npipes, g6_set_ti, g6_set_j_particle, g6calc_lasthalf2
  integer, external :: g6_read_neighbour_list, g6_get_neighbour_list, g5_get_number_of_pipelines
  double precision :: mass(n), start(3, n), x(3, n), v(3, n), h2(n), zero(3) = 0
  double precision :: a(3, n), jerk(3, n), potential(n), r(3), w(3), s
  double precision :: host_a(3, n) = 0, host_jerk(3, n) = 0, host_potential(n) = 0, distance2(n, n)
  integer :: ids(n), nearest(n), list(n), length, i, j

  do i = 1, n
    ids(i) = i
    mass(i) = (1 + mod(i, 3)) / dble(n)
    start(:, i) = sin(dble(i)**2 * sqrt([2d0, 3d0, 5d0]))
    v(:, i) = cos(dble(i)**2 * sqrt([7d0, 11d0, 13d0]))
  end do
  x = start + time * v
  h2 = 0.5d0

  distance2 = huge(s)
  do i = 1, n
    do j = 1, n
      if (j == i) cycle
      r = x(:, j) - x(:, i)
      w = v(:, j) - v(:, i)
      distance2(j, i) = sum(r**2)
      s = sum(r**2) + eps2
      host_a(:, i) = host_a(:, i) + mass(j) * r / s**1.5d0
      host_jerk(:, i) = host_jerk(:, i) + mass(j) * (w - 3 * sum(r * w) / s * r) / s**1.5d0
      host_potential(i) = host_potential(i) - mass(j) / sqrt(s)
    end do
  end do

  call expect(g6_npipes() >= n, 'g6_npipes')
  call expect(g6_open(0) == 0, 'g6_open')
  do j = 1, n
    call expect(g6_set_j_particle(0, j - 1, ids(j), 0d0, time, mass(j), zero, zero, zero, v(:, j), start(:, j)) == 0, &
                'g6_set_j_particle')
  end do
  call expect(g6_set_ti(0, time) == 0, 'g6_set_ti')
  call g6calc_firsthalf(0, n, n, ids, x, v, a, jerk, potential, eps2, h2)
  call expect(g6calc_lasthalf2(0, n, n, ids, x, v, eps2, h2, a, jerk, potential, nearest) == 0, 'g6calc_lasthalf2')
  call expect(all(abs(a - host_a) < 1d-6 * maxval(abs(host_a))), 'the GRAPE-6 acceleration')
  call expect(all(abs(jerk - host_jerk) < 2d-6 * maxval(abs(host_jerk))), 'the jerk')
  call expect(all(abs(potential / host_potential - 1) < 1d-6), 'the GRAPE-6 potential')
  call expect(all(nearest == minloc(distance2, 1)), 'the nearest neighbours')
  call expect(g6_read_neighbour_list(0) == 0, 'g6_read_neighbour_list')
  do i = 1, n
    call expect(g6_get_neighbour_list(0, i - 1, n, length, list) == 0, 'g6_get_neighbour_list')
    call expect(length == count(distance2(:, i) < h2(i)), 'the length of a list')
    call expect(all(list(:length) == pack(ids, distance2(:, i) < h2(i))), 'a list')
  end do
  call expect(g6_close(0) == 0, 'g6_close')

  call g5_open()
  call expect(g5_get_number_of_pipelines() >= n, 'g5_get_number_of_pipelines')
  call g5_set_eps_to_all(sqrt(eps2))
  call g5_set_n(n)
  call g5_set_xmj(0, n, x, mass)
  call g5_calculate_force_on_x(x, a, potential, n)
  call expect_grape5('g5_calculate_force_on_x')
  a = 0
  call g5_set_nMC(3, n)
  call g5_set_jpMC(3, 0, n, mass, x)
  call g5_set_xiMC(3, n, x)
  call g5_runMC(3)
  call g5_get_forceMC(3, n, a, potential)
  call expect_grape5('g5_get_forceMC')
  call g5_close()

contains

  subroutine expect(is_right, what)
    logical, intent(in) :: is_right
    character(*), intent(in) :: what
    if (is_right) return
    print *, 'wrong: ', what
    error stop 1
  end subroutine

  subroutine expect_grape5(what)
    character(*), intent(in) :: what
    call expect(all(abs(a - host_a) < 1d-6 * maxval(abs(host_a))), what)
    call expect(all(abs(potential / (mass / sqrt(eps2) - host_potential) - 1) < 1d-6), what)
  end subroutine

end program
