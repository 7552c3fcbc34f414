// Orbits from galpy 1.12.1, in pc and km/s, with galpy's axes taken as plain Cartesian ones.
#pragma once

#include <array>

#include "core/body.hpp"

namespace tucana::test {

struct ReferenceOrbit {
  const char* field;
  Body start, later, earlier;  ///< at 0, 500 and -500 Myr
};

constexpr Body disc_start{0, {8000, 0, 500}, {30, 180, 60}},
    halo_start{0, {20000, 5000, 10000}, {-40, 150, 80}};

constexpr std::array<ReferenceOrbit, 5> reference_orbits{{
    {"mw2014\nbar:strength=1500,radius=3.5kpc,spin=40km/s/kpc,angle=25deg",
     disc_start,
     {0, {-5648.593, 3850.074, -516.155}, {-73.10959, -208.27269, 67.78716}},
     {0, {-5608.178, 2216.960, -505.064}, {-51.64358, -239.85620, 72.06005}}},
    {"mw2014\narms:number=2,pitch=12deg,density=0.03Msun/pc3,radius=8kpc,scale=7kpc,height=0.3kpc,"
     "spin=25km/s/kpc,angle=20deg",
     disc_start,
     {0, {-5362.474, 3486.848, 626.478}, {-69.71515, -225.94538, 44.85269}},
     {0, {-5591.511, 2041.890, -307.837}, {-54.33811, -238.53549, 77.19151}}},
    {"mw2014\nplummer:mass=1.5e11,scale=10kpc,x=-1kpc,y=-41kpc,z=-28kpc,vx=-57,vy=-226,vz=221",
     halo_start,
     {0, {11827.358, -22294.711, -5911.377}, {129.06401, 23.94749, 76.51447}},
     {0, {-25981.702, 16343.374, -2400.887}, {-83.73218, -87.36586, -92.56128}}},
    {"mw2014\nplummer:mass=1.5e11,scale=10kpc,x=-1kpc,y=-41kpc,z=-28kpc,vx=-57,vy=-226,vz=221,reflex=yes",
     halo_start,
     {0, {3273.327, -19619.840, -8897.290}, {175.62091, -36.97690, 70.17016}},
     {0, {-6825.852, 18674.390, 10883.824}, {-170.21397, 11.37845, -35.81214}}},
    {"nfw:mass=8e11,scale=16kpc,y-ratio=0.9,z-ratio=0.7",
     halo_start,
     {0, {-2618.336, -21664.580, -9092.349}, {137.12167, -66.61138, 58.78264}},
     {0, {-16710.890, 14164.251, 8322.124}, {-124.10952, -78.52798, -84.74513}}},
}};

}  // namespace tucana::test
