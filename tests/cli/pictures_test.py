"""Pictures as cameras and editors save them, against what Pillow makes of them."""

import numpy as np
from harness import CommandTest
from PIL import ExifTags, Image, ImageOps

HEIGHT, WIDTH = 6, 10
BYTES = ("uint8", (1, HEIGHT, WIDTH, 3))
FLOATS = ("float32", (1, 3, HEIGHT, WIDTH))


class PicturesTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.pixels = self.integers((HEIGHT, WIDTH, 3), np.uint8)
        self.picture = self.store("p.png", Image.fromarray(self.pixels))

    def store(self, name, image, **options):
        image.save(self.folder / name, **options)
        return name

    def taken(self, port, *arguments):
        self.notes = self.vtpu(*self.copier(*port), "--input", *arguments).stderr
        return self.load("y.npy")

    def assert_near(self, actual, expected, steps=0):
        np.testing.assert_allclose(actual[0].astype(float), np.asarray(expected, float), rtol=0, atol=steps)

    def test_every_kind_gives_its_colours(self):
        for mode, suffix in [*((m, "png") for m in ("RGB", "RGBA", "P", "L", "LA", "1")), ("L", "jpg")]:
            with self.subTest(mode=mode, suffix=suffix):
                name = self.store(f"p.{suffix}", Image.fromarray(self.pixels).convert(mode))
                expected = Image.open(self.folder / name).convert("RGB")
                self.assert_near(self.taken(BYTES, name), expected, steps=suffix == "jpg")
        for mode, progressive in (("RGB", False), ("RGB", True), ("CMYK", False)):
            with self.subTest(mode=mode, progressive=progressive):
                image = Image.fromarray(self.pixels).convert(mode)
                name = self.store("p.JPEG", image, progressive=progressive, subsampling=0)
                self.assert_near(self.taken(BYTES, name), Image.open(self.folder / name).convert("RGB"), 3)

    def test_the_contents_count_and_not_the_name(self):
        self.assert_near(self.taken(BYTES, self.write("p.jpg", self.files()[self.picture])), self.pixels)

    def test_sixteen_bits_are_kept(self):
        levels = self.integers((HEIGHT, WIDTH), np.uint16)
        name = self.store("deep.png", Image.fromarray(levels))
        self.assert_near(self.taken(("float32", (HEIGHT, WIDTH)), name)[None], levels / 65535, 1e-7)

    def test_transparency_shows_white_unless_the_model_takes_it(self):
        alpha = self.integers((HEIGHT, WIDTH, 1), np.uint8)
        name = self.store("clear.png", Image.fromarray(np.dstack([self.pixels, alpha])))
        self.assert_near(self.taken(BYTES, name), 255 - (255 - self.pixels) * (alpha / 255), 0.501)
        self.assertIn("transparent becomes white", self.notes)
        self.assert_near(self.taken(("uint8", (1, HEIGHT, WIDTH, 4)), name), np.dstack([self.pixels, alpha]))

    def test_colours_become_grey(self):
        grey = self.taken(("uint8", (1, 1, HEIGHT, WIDTH)), self.picture)
        self.assert_near(grey[0], Image.fromarray(self.pixels).convert("L"), 1)
        self.assertIn("become grey", self.notes)

    def test_pictures_are_turned_upright(self):
        for suffix in ("png", "jpg"):
            for orientation in range(1, 9):
                exif = Image.Exif()
                exif[ExifTags.Base.Orientation] = orientation
                name = self.store(f"turned.{suffix}", Image.fromarray(self.pixels).convert("L"), exif=exif)
                upright = np.asarray(ImageOps.exif_transpose(Image.open(self.folder / name)))
                with self.subTest(name, orientation=orientation):
                    self.assert_near(self.taken(("uint8", (1, *upright.shape, 1)), name)[..., 0], upright, 1)

    def test_values_follow_the_options(self):
        first = self.pixels.transpose(2, 0, 1)
        mean, deviation = np.c_[[0.4, 0.5, 0.6]][..., None], np.c_[[0.2, 0.3, 0.1]][..., None]
        for options, expected in [
            ((), first / 255),
            (("--range", "-1,1"), first / 127.5 - 1),
            (("--mean", "0.4,0.5,0.6", "--std", 0.2, 0.3, 0.1), (first / 255 - mean) / deviation),
            (("--bgr", "--range", "0,255", "--mean", "40,50,60"), first[::-1] - 100 * mean),
        ]:
            with self.subTest(options):
                self.assert_near(self.taken(FLOATS, self.picture, *options), expected, 2e-5)

    def test_a_quantized_input_takes_its_whole_range_or_real_numbers(self):
        port = ("int8", BYTES[1], "scale=2 zero_point=-100")
        self.assert_near(self.taken(port, self.picture), self.pixels - 128.0)
        self.assert_near(self.taken(port, self.picture, "--range", "0,255"), self.pixels / 2 - 100, 0.5)

    def test_scaling_agrees_with_pillow(self):
        for width, height, options, scaled, corner in [
            (90, 27, (), (20, 6), (5, 0)),
            (35, 77, (), (10, 22), (0, 8)),
            (87, 81, (), (10, 9), (0, 2)),
            (1, 900, (), (10, 9000), (0, 4497)),
            (5, 3, (), (10, 6), (0, 0)),
            (47, 31, ("--resize", "stretch"), (10, 6), (0, 0)),
            (47, 31, ("--resize", 13), (19, 13), (4, 4)),
            (14, 12, ("--resize", 12), (14, 12), (2, 3)),
        ]:
            with self.subTest(width=width, options=options):
                image = Image.fromarray(self.integers((height, width, 3), np.uint8))
                whole = np.asarray(image.resize(scaled, Image.Resampling.BILINEAR))
                expected = whole[corner[1] :, corner[0] :][:HEIGHT, :WIDTH]
                self.assert_near(self.taken(BYTES, self.store("big.png", image), *options), expected, 1)

    def test_several_pictures_are_samples_with_names(self):
        other = self.store("q.png", Image.fromarray(255 - self.pixels))
        self.taken(BYTES, self.picture, other)
        self.assert_holds("y.npy", np.stack([self.pixels, 255 - self.pixels]))
        self.assertIn("p.png and 1 more: pixels go from 0 to 255", self.notes)

    def test_arrays_of_bytes_are_pictures_if_an_option_says_so(self):
        both = np.stack([self.pixels, 255 - self.pixels])
        for array in (both, both.transpose(0, 3, 1, 2)):
            self.taken(FLOATS, self.save("x.npy", array), "--range", "0,255")
            self.assert_holds("y.npy", both.transpose(0, 3, 1, 2).astype(np.float32))
        greys = self.pixels.transpose(2, 0, 1)
        self.taken(("float32", (1, 1, HEIGHT, WIDTH)), self.save("x.npy", greys), "--range", "0,255")
        self.assert_holds("y.npy", greys[:, None].astype(np.float32))

    def test_what_does_not_fit_is_refused(self):
        noise = Image.fromarray(self.integers((64, 64, 3), np.uint8))
        whole = {suffix: self.store(f"whole.{suffix}", noise) for suffix in ("png", "jpg", "webp")}
        halves = {s: self.write(f"half.{s}", self.files()[whole[s]][:1500]) for s in ("png", "jpg")}
        for message, port, *arguments in [
            ("half.png: the picture is damaged", BYTES, halves["png"]),
            ("half.jpg: the picture is damaged", BYTES, halves["jpg"]),
            ("whole.webp: .*PNG or JPEG", BYTES, whole["webp"]),
            ("is no picture", ("uint8", (1, 5, 6, 7)), self.picture),
            ("has no rows", ("float32", (1, HEIGHT * WIDTH)), self.picture),
            ("has no scale", BYTES, self.picture, "--range", "-1,1"),
            ("has no scale", BYTES, self.picture, "--mean", 0.5, "--std", 0.2),
            ("first or last", ("uint8", (1, 3, 6, 3)), self.picture),
            ("--mean has 2 values", FLOATS, self.picture, "--mean", "0.1,0.2"),
            ("--range 0,255", FLOATS, self.picture, "--mean", 127.5),
            ("'0' is not", FLOATS, self.picture, "--std", 0),
            ("--resize takes", FLOATS, self.picture, "--resize", "fit"),
            ("leaves 5 x 3 pixels", FLOATS, self.picture, "--resize", 3),
            ("are for pictures", FLOATS, self.save("x.npy", np.zeros(FLOATS[1])), "--mean", 0.5),
            ("too many files", FLOATS, self.picture, "x.npy"),
        ]:
            with self.subTest(message):
                self.fails(message, *self.copier(*port), "--input", *arguments)
