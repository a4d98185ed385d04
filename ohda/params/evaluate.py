from ohda.params.section import Section, Share, Whole


class Evaluate(Section):
    min_points: Whole
    nms_iou: Share
    min_objectness: Share
