"""A camera-trap collection, full of ways to guess a tag without looking at the object.

Each of three cameras always shows the same scene and mostly sees one kind of object. The printed strip names the
camera, and its hour gives the tag away too. Many frames are empty, and in a few tagged ones the object has gone.
"""

from random import Random

from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFont

from wsolstudio_resources.sample.backdrops import draw_backdrop
from wsolstudio_resources.sample.collection import Drawing, save_collection
from wsolstudio_resources.sample.staging import place_objects

WIDTH, HEIGHT, STRIP = 512, 352, 32
REGULARS = ("fish", "sailboat", "balloon")
"""What each camera mostly sees."""
STORY = ("seen", "empty", "seen", "seen", "empty", "stray", "empty", "seen", "gone", "seen", "empty")
"""What happens in a camera's frames, over and over. A stray is another camera's regular."""


def draw_fixed_camera(folder, photos=99, seed=0):
    """Returns a `Sample`. Frames tagged `empty`, and those whose object has gone, have no box in its truth."""
    scenes = [draw_scene(Random(f"{seed}/camera/{camera}")) for camera in range(len(REGULARS))]
    return save_collection(folder, (draw_frame(index, scenes, Random(f"{seed}/{index}")) for index in range(photos)))


def draw_scene(random):
    """With a landmark that looks more like an object than anything else in view, and never moves."""
    scene = draw_backdrop(WIDTH, HEIGHT, random)
    draw = ImageDraw.Draw(scene)
    x, y = random.choice([45, WIDTH - 45]), HEIGHT - random.randint(110, 150)
    paint = tuple(random.randint(60, 230) for _ in range(3))
    draw.rectangle((x - 4, y, x + 4, HEIGHT), fill=(92, 64, 44))
    draw.regular_polygon((x, y, 36), random.randint(3, 6), fill=paint, outline="white", width=4)
    return scene


def draw_frame(index, scenes, random):
    turn, camera = divmod(index, len(scenes))
    event = STORY[turn % len(STORY)]
    tag = {"empty": "empty", "stray": REGULARS[camera - 1]}.get(event, REGULARS[camera])
    view = scenes[camera].copy()
    boxes = place_objects(view, [tag], (0.2, 0.45), random) if event in ("seen", "stray") else []
    view = ImageEnhance.Brightness(view).enhance(random.uniform(0.8, 1.1))
    grain = Image.frombytes("L", view.size, random.randbytes(WIDTH * HEIGHT)).point(lambda value: value // 32)
    frame = Image.new("RGB", (WIDTH, HEIGHT + STRIP))
    frame.paste(ImageChops.add(view, grain.convert("RGB"), offset=-4))
    hour = random.randrange(24) if tag == "empty" else 5 + 7 * REGULARS.index(tag)
    text = f"CAM {camera + 1}     2024-06-{turn % 30 + 1:02}  {hour:02}:{random.randrange(60):02}     {8 + hour} C"
    ImageDraw.Draw(frame).text((12, HEIGHT + 5), text, fill="white", font=ImageFont.load_default(18))
    return Drawing(frame, [tag], boxes)
