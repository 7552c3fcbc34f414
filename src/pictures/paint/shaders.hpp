// Starlight is summed in floating point, spread into a glow, and only then squeezed into the screen's range.
#pragma once

namespace tucana::view::shaders {

constexpr const char* place_star = R"(
layout(location = 0) in vec3 position;
layout(location = 1) in float size;
layout(location = 2) in vec3 light;
uniform vec2 picture_size;
uniform vec3 target;
uniform mat3 axes;
uniform float eye_distance, pixels_per_length, star_width, exposure;
flat out vec2 middle;
flat out vec3 peak;
flat out float width, reach;

void main() {
  vec3 seen = (position - target) * axes;
  float depth = 1.0 - seen.z / eye_distance;
  vec2 offset = pixels_per_length * seen.xy / depth;
  middle = 0.5 * picture_size + offset;

  // Near stars look larger, and fade before they reach the eye. One that is too small for the pixels is
  // widened and dimmed, so that it does not flicker as it moves.
  float true_width = star_width * size * pow(clamp(depth, 0.3, 30.0), -0.6);
  width = max(true_width, 0.55);
  peak = light * exposure * pow(true_width / width, 2.0) * smoothstep(0.05, 0.3, depth);
  reach = min(width * clamp(4.0 * width, 3.5, 7.0), 120.0);

  gl_PointSize = 2.0 * reach;
  gl_Position = depth > 0.05 ? vec4(2.0 * offset / picture_size, 0.0, 1.0) : vec4(0.0, 0.0, 2.0, 1.0);
})";

constexpr const char* shine = R"(
flat in vec2 middle;
flat in vec3 peak;
flat in float width, reach;
out vec4 colour;

void main() {
  float radius = distance(gl_FragCoord.xy, middle), r = radius / width;
  float core = exp(-0.5 * r * r), halo = 0.12 * exp(-0.7 * r);
  colour = vec4(peak * (core + halo) * (1.0 - smoothstep(0.5 * reach, reach, radius)), 1.0);
})";

/// One triangle that covers the viewport.
constexpr const char* cover = R"(
out vec2 place;

void main() {
  place = 2.0 * vec2(gl_VertexID & 1, gl_VertexID >> 1);
  gl_Position = vec4(2.0 * place - 1.0, 0.0, 1.0);
})";

/// Four interpolated taps make a small blur.
constexpr const char* blur = R"(
uniform sampler2D source;
in vec2 place;
out vec4 colour;

void main() {
  vec2 d = 0.75 / vec2(textureSize(source, 0)), e = vec2(d.x, -d.y);
  colour = 0.25 * (texture(source, place + d) + texture(source, place - d) +
                   texture(source, place + e) + texture(source, place - e));
})";

/// The stretch is slow to saturate, so that a core keeps its structure and a bright star its hue. The dither
/// hides bands in the glow.
constexpr const char* develop = R"(
uniform sampler2D stars, glow;
uniform float glow_share;
in vec2 place;
out vec4 colour;

void main() {
  vec3 light = texelFetch(stars, ivec2(gl_FragCoord.xy), 0).rgb + glow_share * texture(glow, place).rgb;
  float level = max(max(light.r, light.g), light.b);
  light = mix(light, vec3(level), 0.4 * level / (level + 10.0));
  light = 1.0 - exp(-1.2 * light / pow(1.0 + level, 0.4));
  const vec3 night = vec3(0.00005, 0.0001, 0.0005);
  ivec2 pixel = ivec2(gl_FragCoord.xy) & 1;
  float dither = (float(2 * (pixel.x ^ pixel.y) + pixel.y) - 1.5) / (4.0 * 255.0) * min(2000.0 * level, 1.0);
  colour = vec4(pow(light + night, vec3(1.0 / 2.2)) + dither, 1.0);
})";

constexpr const char* paste_panel = R"(
uniform sampler2D source;
in vec2 place;
out vec4 colour;

void main() { colour = texture(source, vec2(place.x, 1.0 - place.y)); })";

}  // namespace tucana::view::shaders
