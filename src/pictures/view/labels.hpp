#pragma once

#include "pictures/view/camera.hpp"

namespace tucana::view {

/// Like "t = 12.5" or "t = 40 Myr".
std::string time_label(const StarTable& stars);

/// Lays out what is written over a picture. Labels grow with the picture.
class Labels {
 public:
  explicit Labels(Size picture);

  /// Time, N, error, scale bar, axes and the key to the colours.
  std::vector<Panel> facts(const Sky& sky, const Camera& camera) const;
  /// A line in the top right corner.
  Panel status(const std::string& words) const;
  Panel help() const;
  /// With its knob at `share` of the way.
  Panel timeline(double share) const;

  bool is_on_timeline(Point pixel) const;
  /// From 0 to 1.
  double share_of_timeline(Point pixel) const;

 private:
  /// Of this many points, placed at a share of the room that is left: {0, 0} is top left, {1, 1} bottom
  /// right.
  Panel panel(double width, double height, Point place) const;
  Panel heading(const Moment& moment) const;
  Panel ruler(const Camera& camera, const Units& units) const;
  Panel colour_key(const Sky& sky) const;

  Size picture_;
  double pixels_per_point_;
};

}  // namespace tucana::view
