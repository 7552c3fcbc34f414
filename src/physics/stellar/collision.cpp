#include "physics/stellar/collision.hpp"

#include "physics/stellar/black_hole_merger.hpp"
#include "physics/stellar/helium_star.hpp"
#include "physics/stellar/main_sequence.hpp"

namespace tucana::stellar {
namespace {

using enum Type;

/// Table 2 of the paper, for types 1 to 12. Only the upper half is filled in. Two helium white dwarfs
/// explode.
Type type_of_product(Type younger, Type older) {
  // clang-format off
  constexpr int table[12][12] = {
      {1, 2, 3, 4, 5, 6, 4, 6, 6,  3,  6,  6},
      {0, 3, 3, 4, 4, 5, 4, 4, 4,  3,  5,  5},
      {0, 0, 3, 4, 4, 5, 4, 4, 4,  3,  5,  5},
      {0, 0, 0, 4, 4, 4, 4, 4, 4,  4,  4,  4},
      {0, 0, 0, 0, 4, 4, 4, 4, 4,  4,  4,  4},
      {0, 0, 0, 0, 0, 6, 4, 6, 6,  5,  6,  6},
      {0, 0, 0, 0, 0, 0, 7, 8, 9,  7,  9,  9},
      {0, 0, 0, 0, 0, 0, 0, 8, 9,  7,  9,  9},
      {0, 0, 0, 0, 0, 0, 0, 0, 9,  7,  9,  9},
      {0, 0, 0, 0, 0, 0, 0, 0, 0, 10,  9,  9},
      {0, 0, 0, 0, 0, 0, 0, 0, 0,  0, 11, 12},
      {0, 0, 0, 0, 0, 0, 0, 0, 0,  0,  0, 12}};
  // clang-format on
  return static_cast<Type>(table[max(1, number(younger)) - 1][max(1, number(older)) - 1]);
}

/// The track mass, from `lightest` up, for which `core_of` gives c. Beyond the fits, cores grow with the
/// mass.
double track_with_core(const auto& core_of, double c, double lightest) {
  const double heaviest_core = core_of(heaviest_track);
  return c > heaviest_core ? heaviest_track * c / heaviest_core
                           : solve_rising(core_of, c, lightest, heaviest_track);
}

/// The share of the helium in its dense mass that a star has burnt.
double helium_burnt(const Star& star) {
  if (star.type() <= giant_branch || star.type() == helium_white_dwarf) return 0;
  const bool is_burning = star.type() == core_helium_burning || star.type() == helium_main_sequence;
  return is_burning ? star.structure().elapsed : 1;
}

/// The relativistic star `older` takes in the other one.
Product swallow(const Star& keeper, const Star& younger, const Star& older, Vec3 axis,
                const Prescriptions& prescriptions) {
  Product product{keeper};
  if (younger.type() == black_hole) {
    const auto hole = [](const Star& star) {
      return BlackHole{star.state().id, star.mass(), star.state().kerr_spin};
    };
    const MergedHole merged = merge_black_holes(hole(younger), hole(older), axis, prescriptions.seed);
    product.star.become(black_hole, merged.mass, merged.spin);
    product.recoil = merged.recoil;
  } else {
    double share = older.type() == black_hole ? prescriptions.swallowed_share : 0;
    if (younger.type() == neutron_star) share = 1;
    product.star.become(older.type(), older.mass() + share * younger.mass(), older.state().kerr_spin);
  }
  return product;
}

/// The product of two stars that both bring something to its centre.
Star mix(StarState product, const Star& younger, const Star& older, const Prescriptions& prescriptions) {
  product.type = type_of_product(younger.type(), older.type());
  product.track_mass = product.mass;
  product.track_age = 0;
  const double m = min(product.mass, heaviest_track);
  if (is_main_sequence(product.type)) {
    const double spent =
        younger.mass() * younger.structure().elapsed + older.mass() * older.structure().elapsed;
    const double u = prescriptions.merger_age * spent / (younger.mass() + older.mass());
    product.track_age = u * lifetimes(*fits_for(product.metallicity), m).t_MS;
    return Star(product);
  }
  if (is_white_dwarf(product.type)) {
    Star dwarf(product);
    if (product.type == helium_white_dwarf) dwarf.detonate();
    return dwarf;
  }
  double c = dense_mass(younger) + dense_mass(older);
  const double u =
      (dense_mass(younger) * helium_burnt(younger) + dense_mass(older) * helium_burnt(older)) / c;
  if (product.type == helium_main_sequence) {
    product.track_age = u * helium_lifetime(m);
    return Star(product);
  }
  // Unburnt helium joins the envelope of a helium giant.
  if (is_helium_star(product.type) && helium_burnt(younger) < 1) c = dense_mass(older);
  return giant_around(product, product.type, c, u);
}

}  // namespace

Star giant_around(StarState star, Type type, double c, double u) {
  const std::shared_ptr<const Fits> fits = fits_for(star.metallicity);
  const auto track = [&](double m) { return GiantTrack(*fits, min(m, heaviest_track)); };
  constexpr double lightest = 0.5;
  if (type == giant_branch && c >= track(fits->M_FGB).c_BGB) {
    type = core_helium_burning;
    u = 0;
  } else if (type == core_helium_burning && c <= track(fits->M_HeF).c_HeI) {
    type = giant_branch;
  }
  double& m = star.track_mass;
  if (type == giant_branch) {
    m = solve_rising([&](double x) { return track(x).c_BGB; }, c, lightest, fits->M_FGB);
    star.track_age = track(m).t_BGB;
  } else if (type == core_helium_burning) {
    const auto core_of = [&](double x) {
      const GiantTrack burning = track(x);
      return std::lerp(burning.c_HeI, burning.c_BAGB, u);
    };
    m = track_with_core(core_of, c, fits->M_HeF * (1 + 1e-9));
    star.track_age = std::lerp(track(m).t_HeI, track(m).t_BAGB, u);
  } else if (has_hydrogen(type)) {
    // For a pulsing star, this undoes the second dredge-up.
    const double c_BAGB = type == early_agb || c <= 0.8 ? c
                          : c <= 1.438                  ? (c - 0.448) / 0.44
                                                        : (c + 0.35) / 0.773;
    m = track_with_core([&](double x) { return track(x).c_BAGB; }, c_BAGB, lightest);
    star.track_age = type == early_agb ? track(m).t_BAGB : track(m).t_DU;
  } else {
    m = track_with_core([](double x) { return HeliumGiantTrack(x).first_core; }, c, 0.3);
    star.track_age = helium_lifetime(min(m, heaviest_track));
  }
  star.type = type;
  return Star(star);
}

Product merge_stars(const Star& keeper, const Star& other, double mass, Vec3 axis,
                    const Prescriptions& prescriptions) {
  const bool keeper_is_older =
      std::pair(keeper.type(), keeper.mass()) >= std::pair(other.type(), other.mass());
  const Star& older = keeper_is_older ? keeper : other;
  const Star& younger = keeper_is_older ? other : keeper;
  if (is_relativistic(older.type())) return swallow(keeper, younger, older, axis, prescriptions);

  const bool only_adds_mass =
      younger.is_substellar() ||
      (is_main_sequence(younger.type()) && is_giant(older.type()) && has_hydrogen(older.type()));
  StarState product = only_adds_mass ? older.state() : keeper.state();
  product.id = keeper.state().id;
  product.spin = keeper.state().spin + other.state().spin;
  product.is_donor = false;
  if (only_adds_mass) {
    Star fed(product);
    fed.advance(0, mass);
    return {fed};
  }
  product.mass = mass;
  return {mix(product, younger, older, prescriptions)};
}

}  // namespace tucana::stellar
