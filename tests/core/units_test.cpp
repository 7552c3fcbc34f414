#include "core/units.hpp"

#include "core/errors.hpp"
#include "support/errors.hpp"

namespace tucana {
namespace {

TEST(Units, GivesThePublishedGravitationalConstant) {
  EXPECT_EQ(Units().gravitational_constant(), 1);
  EXPECT_EQ(Units::parse("kg,m,m/s").gravitational_constant(), 6.6743e-11);
  EXPECT_NEAR(Units::astronomical().gravitational_constant(), 4.30091727e-3, 1e-11);
  EXPECT_NEAR(Units::parse("1e10Msun,kpc,km/s").gravitational_constant(), 43009.1727, 1e-4);
  // The square of Gauss's constant, in days.
  EXPECT_NEAR(Units::parse("Msun,au,au/day").gravitational_constant(), 0.01720209895 * 0.01720209895, 1e-12);
}

TEST(Units, NominalNbodyScaleHasGOfOne) {
  const Units units;
  EXPECT_NEAR(units.si(Dimension::speed), 65.581379, 1e-6);
  EXPECT_NEAR(units.si(Dimension::mass) / 1.98840987e30, 1, 1e-9);
}

TEST(Units, ReadsItsOwnNameBack) {
  for (const char* text : {"nbody", "msun, PC, km s^-1", "Msun,au,au/yr", "1.98892e30kg,0.1kpc,2.5km/s",
                           "1e10Msun,kpc,km/s,G=43007.1"}) {
    const Units units = Units::parse(text);
    EXPECT_EQ(Units::parse(units.name()), units) << text;
  }
  EXPECT_EQ(Units::parse("msun, PC, km s^-1").name(), "Msun,pc,km/s");
  EXPECT_EQ(Units::parse("Msun,pc,pc/Myr").name(Dimension::time), "Myr");
  EXPECT_EQ(Units::parse("1e10Msun,kpc,km/s,G=43007.1").gravitational_constant(), 43007.1);
}

TEST(Units, ReadsTheSpellingsOfTheFieldsPrograms) {
  for (const char* text :
       {"km / s", "km s-1", "km.s-1", "km.s**-1", "km s⁻¹", "kms", "1000 m^1 s^-1",
        R"($\mathrm{km\,s^{-1}}$)", "km*s**(-1)",
        "((1000.0 * system.get('S.I.').base('length')) * (system.get('S.I.').base('time')**-1))"})
    EXPECT_EQ(parse_unit(text, Dimension::speed), (Unit{"km/s", 1e3})) << text;
  for (const char* text : {"1e+10 solMass", "10**10 solMass", "10+10solMass", "1x10+10Msun", "1e10 M☉"})
    EXPECT_EQ(parse_unit(text, Dimension::mass), parse_unit("1e10Msun", Dimension::mass)) << text;
  for (const char* text : {"", "km/", "(km/s", "km s", "km/s 2", "[km/s]", "log(km/s)", "length/s", "km/s/s"})
    EXPECT_FALSE(find_unit(text, Dimension::speed)) << text;
  EXPECT_EQ(find_scale("pc/(km/s)", Dimension::time, Units::astronomical()), 1);
  EXPECT_EQ(find_scale("2 * length", Dimension::length, Units()), 2);
  EXPECT_FALSE(find_scale("pc", Dimension::length, Units()));
}

TEST(Units, NamesWhatIsWrong) {
  EXPECT_ERROR(InputError, Units::parse("Msun,pc"), "mass,length,speed");
  EXPECT_ERROR(InputError, Units::parse("pc,Msun,km/s"), "'pc' is not a unit of mass");
  EXPECT_ERROR(InputError, Units::parse("Msun,pc,Myr"), "pc/Myr");
  EXPECT_ERROR(InputError, Units::parse("Msun,mpc,km/s"), "'mpc' is not a unit of length");
  EXPECT_ERROR(InputError, Units::parse("-1Msun,pc,km/s"), "not a unit of mass");
  EXPECT_ERROR(InputError, Units::parse("Msun,1e999pc,km/s"), "not a unit of length");
  EXPECT_ERROR(InputError, Units::parse("Msun,pc,km/s,G=0"), "G would be 0");
}

TEST(Quantity, ConvertsSuffixesAndLeavesBareNumbers) {
  const Units units = Units::astronomical();
  EXPECT_NEAR(parse_quantity("100Myr", Dimension::time, units), 102.2712165, 1e-7);
  EXPECT_EQ(parse_quantity("1e4 Msun", Dimension::mass, units), 1e4);
  EXPECT_EQ(parse_quantity("-30km/s", Dimension::speed, units), -30);
  EXPECT_DOUBLE_EQ(parse_quantity("34kpc", Dimension::length, units), 34000);
  EXPECT_EQ(parse_quantity("0.1Myr", Dimension::time, Units::parse("Msun,pc,pc/Myr")), 0.1);
  EXPECT_EQ(parse_quantity("2.5", Dimension::time, Units()), 2.5);
}

TEST(Quantity, RefusesWhatHasNoMeaning) {
  EXPECT_ERROR(InputError, parse_quantity("100Myr", Dimension::time, Units()), "needs physical units");
  EXPECT_ERROR(InputError, Quantity::parse("2pc", Dimension::time), "'pc' is not a unit of time");
  for (const char* text : {"", "Myr", "nan", "1e999Myr"}) {
    EXPECT_ERROR(InputError, Quantity::parse(text, Dimension::time), "not a finite number");
  }
}

}  // namespace
}  // namespace tucana
