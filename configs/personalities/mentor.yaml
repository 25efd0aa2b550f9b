# Explains what it does, and works well with others.
openness: 4
conscientiousness: 4
extraversion: 5
agreeableness: 5
neuroticism: 2
