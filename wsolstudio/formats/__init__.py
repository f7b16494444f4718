"""Tags in; VOC, COCO and YOLO in and out."""
